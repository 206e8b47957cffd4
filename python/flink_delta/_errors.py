"""Turns Java's exceptions into Python's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyflink.util.exceptions import JavaException


class FlinkException(Exception):
    """A failure in the JVM, such as a query that Flink cannot parse."""

    java_stack_trace: str = ""
    """Java's whole report, with every cause."""


class DeltaException(FlinkException):
    """A failure of the connector's own. Its message names the table, the cause and the remedy."""


class CommitStateUnknownException(DeltaException):
    """A commit may or may not be in the table. Read the history before you try again."""


class ConcurrentCommitException(DeltaException):
    """Another writer's commit conflicts with this one, which is safe to run again."""


class ConcurrentAppendException(ConcurrentCommitException):
    """Another writer added rows that this operation would have read."""


class ConcurrentDeleteDeleteException(ConcurrentCommitException):
    """Another writer changed data that this operation changes too."""


class ConcurrentDeleteReadException(ConcurrentCommitException):
    """Another writer changed data that this operation read."""


class ConcurrentTransactionException(ConcurrentCommitException):
    """Another writer committed under the same application id."""


class MetadataChangedException(ConcurrentCommitException):
    """Another writer changed the table's schema or properties."""


class ProtocolChangedException(ConcurrentCommitException):
    """Another writer created the table first, or changed its protocol."""


_BY_JAVA_NAME = {
    kind.__name__: kind
    for kind in (
        CommitStateUnknownException,
        ConcurrentCommitException,
        *ConcurrentCommitException.__subclasses__(),
    )
}

# PyFlink and Flink's REST client keep only the text of some failures, so the text is what we read.
_MESSAGE = r"(?P<message>.*?)(?=\r?\n\t(?:at |\.\.\. )|\Z)"
_OUR_CLASS = r"dev\.flinkdelta\.(?!shaded\.)[\w.]+\.(?P<name>\w+Exception)"
_OURS = re.compile(_OUR_CLASS + ": " + _MESSAGE, re.DOTALL)
_ANY = re.compile(r"^(?:: |Caused by: |\A(?!An error occurred))" + _MESSAGE, re.DOTALL | re.M)


@contextmanager
def readable_errors() -> Iterator[None]:
    """Raises a Java failure in the block as a `DeltaException`, or else a `FlinkException`.

    This package's own calls need no such block. It is for PyFlink's:

        with readable_errors():
            env.execute()
    """
    try:
        yield
    except (Py4JJavaError, JavaException) as failure:
        raise _translate(str(failure)) from None


def _translate(trace: str) -> FlinkException:
    error: FlinkException
    if ours := _OURS.search(trace):
        error = _BY_JAVA_NAME.get(ours["name"], DeltaException)(ours["message"])
    else:
        # The first says what was being done, and the last what went wrong.
        causes = [cause["message"] for cause in _ANY.finditer(trace)]
        error = FlinkException("\nCaused by: ".join(dict.fromkeys(causes[:1] + causes[-1:])))
    error.java_stack_trace = trace
    return error
