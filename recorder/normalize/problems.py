"""Input that could not be read. It is reported, and the rest is still imported."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError

from tracestore.errors import InputError


class Problems(list[str]):
    """The messages about input that could not be read."""

    @contextmanager
    def noting(self, where: object) -> Iterator[None]:
        """Catch an error that bad input causes, and add it as a problem at `where`."""
        try:
            yield
        except InputError as error:
            self.append(str(error))
        except OSError as error:
            self.append(f"{error.filename or where}: {error.strerror or error}.")
        except JSONDecodeError as error:
            self.append(f"{where}: not valid JSON: {error.msg}.")
        except KeyError as error:
            self.append(f"{where}: a record lacks the key {error}.")
        except (TypeError, AttributeError, IndexError, ValueError, OverflowError, RecursionError) as error:
            self.append(f"{where}: a record is not of the expected shape: {error}.")
