"""Each module's commands join `shm`. They import what they use when run, to keep help quick."""
