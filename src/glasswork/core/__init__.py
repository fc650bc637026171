"""What the three parts share: errors, tables, run folders, results and progress."""
