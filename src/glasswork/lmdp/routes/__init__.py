"""Route choice: rewards for the features of edges, from trips with known destinations."""
