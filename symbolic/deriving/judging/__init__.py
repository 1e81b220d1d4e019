"""Where the exact half and the numeric half meet, and each result gets its verdict. It runs in a worker."""
