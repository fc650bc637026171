"""The table and figures of Katz, Gupta and Reggia's NVM-RL paper."""
