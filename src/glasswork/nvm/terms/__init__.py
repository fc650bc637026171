"""What the learners share: typed tasks, terms, the library that prices them, and their printer."""
