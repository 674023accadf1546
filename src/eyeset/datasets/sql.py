"""An SQL condition over an index, and over nothing else."""

import duckdb
import numpy as np
import pyarrow as pa

from eyeset.errors import EyesetError

_SEALED = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "lock_configuration": True,
}


def rows_where(index: pa.Table, condition: str) -> np.ndarray:
    """The positions of the rows for which `condition` is true."""
    numbered = index.append_column("__row", pa.array(np.arange(len(index))))
    try:
        with duckdb.connect(config=dict(_SEALED)) as connection:
            kept = connection.from_arrow(numbered).filter(condition).select("__row")
            return np.sort(kept.fetchnumpy()["__row"])
    except duckdb.Error as error:
        cause = " ".join(str(error).split("\n\n")[0].split())
        raise EyesetError(f"Cannot use the condition {condition!r}. {cause}") from None
