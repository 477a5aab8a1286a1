"""The Connect an agent page: the address, each client's configuration, and the connected agents."""
