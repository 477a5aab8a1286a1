"""What every feature that reads or writes memories is built on."""
