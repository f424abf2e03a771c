"""What all three packages share: checks on input, seeds, threads and files."""
