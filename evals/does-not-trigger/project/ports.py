class PortError(ValueError):
    pass


def parse_port(text):
    port = int(text)
    if not 0 < port < 65536:
        raise PortError(f"{port} is not a port")
    return port
