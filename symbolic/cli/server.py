"""`symbolic server`."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # many editors add it
def server() -> None:
    """Run the language server, on standard input and output. An editor starts it."""
    from symbolic.server.protocol import serve

    serve()
