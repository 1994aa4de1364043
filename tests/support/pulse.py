import psycopg


def pulse_on(dsn, after=lambda: None):
    """Whether a worker runs the `pulse` task on this database from now on."""
    with psycopg.connect(dsn, autocommit=True) as listener:
        listener.execute("LISTEN cogneti_pulse")
        after()
        return bool(list(listener.notifies(timeout=60, stop_after=1)))
