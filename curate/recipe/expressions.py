"""Check a source's `where` and `order_by` by letting DuckDB bind them to an empty pool."""

import re
from functools import cache

import duckdb
from duckdb import DuckDBPyConnection

from curate.errors import suggestion
from curate.runtime.database import Database, connect

MEASURED_COLUMNS = ("n_tokens", "n_trained_tokens", "system_prompt_id", "vea_regex_hit")
_UNREPEATABLE = re.compile(
    r'"(?:function_name":|column_names":\[)"(random|uuid\w*|gen_random_uuid|now|today|rowid|'
    r'(?:get_)?current_\w+|localtime\w*|transaction_timestamp)"',
    re.IGNORECASE,
)
_SCANNED = f"(select * exclude ({', '.join(MEASURED_COLUMNS)}) from expression_scope)"


def as_code(expression: str) -> str:
    # The line break ends a trailing comment.
    return f"{expression}\n"


def check_where(where: str) -> str:
    kinds = _bind(f"select ({as_code(where)}) from expression_scope where ({as_code(where)})")
    if kinds != ["BOOLEAN"]:
        raise ValueError(f"gives {kinds[0]}, not true or false. Compare it, as in `n_tools > 0`.")
    return where


def check_order_by(order_by: str) -> str:
    _bind(f"select row_number() over (order by {as_code(order_by)}, doc_id) from expression_scope")
    return order_by


def names_measured_column(where: str | None, order_by: str) -> bool:
    try:
        _pool().sql(
            f"select row_number() over (order by {as_code(order_by)}) "
            f"from {_SCANNED} where ({as_code(where or 'true')})"
        )
    except duckdb.BinderException:
        return True
    return False


def _bind(query: str) -> list[str]:
    pool = _pool()
    try:
        if len(pool.extract_statements(query)) > 1:
            raise ValueError("holds several statements. Write one SQL expression.")
        _check_repeatable(query, pool)
        return [str(kind) for kind in pool.sql(query).types]
    except duckdb.Error as error:
        raise ValueError(_explain(str(error), pool)) from None


def _check_repeatable(query: str, pool: DuckDBPyConnection) -> None:
    [(tree,)] = pool.execute("select json_serialize_sql($query)", {"query": query}).fetchall()
    if found := _UNREPEATABLE.search(tree):
        raise ValueError(
            f"{found[1]} could give another mix on every build. For a repeatable random draw, "
            "use md5('any seed' || doc_id)."
        )


def _explain(error: str, pool: DuckDBPyConnection) -> str:
    if column := re.search(r'Referenced column "(.+?)" (?:was )?not found', error):
        known = pool.table("expression_scope").columns
        hint = "" if column[1].isidentifier() else "Text goes in single quotes. "
        return f'unknown column "{column[1]}". {hint}{suggestion(column[1], known)}'
    message = " ".join(error.split("\n\n")[0].splitlines()[:2])
    return f"DuckDB cannot run this expression. {message}"


def _pool() -> DuckDBPyConnection:
    return _connection().cursor()


@cache
def _connection() -> DuckDBPyConnection:
    # A file that an expression read would be in no cache key, so results could go stale.
    return Database(connect(threads=1, enable_external_access=False)).run("expression_scope")
