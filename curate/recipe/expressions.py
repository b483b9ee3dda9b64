"""Check a recipe's SQL and patterns by letting DuckDB bind them to an empty pool."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

import duckdb
from duckdb import DuckDBPyConnection

from curate.errors import closest, suggestion
from curate.quality import SCORE_COLUMNS
from curate.runtime.database import Database, connect, identifier

MEASURED_COLUMNS = ("n_tokens", "n_trained_tokens", "system_prompt_id", "vea_regex_hit")
# The other columns of the tables that hold a source's own, and of exports.
_OTHER_COLUMNS = re.findall(
    r"\w+",
    """rank outcome detail lost_cot_chars messages tools text content carried session_key copy_of
    file_key byte_offset n_bytes read_outcome rule_outcome scan_detail source_position budget_tokens
    measures_whole_pool part part_row text_bytes forbidden_name control_token routes template_error
    filename file_row_number redactions session split split_hash n_copies copy_index
    dropping_step is_incomplete benchmark_item step_source step_file step_row step_position""",
)
_UNREPEATABLE = re.compile(
    r'"(?:function_name":|column_names":\[)"(random|uuid\w*|gen_random_uuid|now|today|'
    r'(?:get_)?current_\w+|localtime\w*|transaction_timestamp)"|"(sample)":\{',
    re.IGNORECASE,
)


def as_code(expression: str) -> str:
    # The line break ends a trailing comment.
    return f"{expression}\n"


def score_column(screen: str) -> str:
    return f"{screen}_score"


class Scope:
    """The columns that `where` and `order_by` may name."""

    def __init__(
        self, screens: Iterable[str], added: Iterable[str] = (), *, has_steps: bool = False
    ) -> None:
        self._screens, self._added, self.has_steps = list(screens), list(added), has_steps
        scores = "".join(f", null::double as {score_column(screen)}" for screen in self._screens)
        # Their types are known only after the scan, and a bare null passes for any.
        untyped = "".join(f", null as {identifier(name)}" for name in self._added)
        self._table = f"(select *{scores}{untyped} from expression_scope)"

    def adding(self, columns: Iterable[str]) -> "Scope":
        return Scope(self._screens, dict.fromkeys([*self._added, *columns]))

    def open_to(self, *expressions: str) -> "Scope":
        """For a source with steps, which may give any column."""
        return self.adding(filter(self.is_free, re.findall(r"\w+", " ".join(expressions).lower())))

    def is_free(self, name: str) -> bool:
        """Whether a source may give a column this name."""
        is_taken = name in self.columns or name in _OTHER_COLUMNS or name in SCORE_COLUMNS
        return bool(re.fullmatch(r"[a-z_][a-z0-9_]{0,99}", name)) and not is_taken

    @cached_property
    def columns(self) -> list[str]:
        return list(_pool().sql(f"from {self._table}").columns)

    def check_where(self, where: str) -> str:
        code = as_code(where)
        kinds = self._bind(f"select ({code}) from {self._table} where ({code})")
        if kinds not in (["BOOLEAN"], ['"NULL"']):
            raise ValueError(
                f"gives {kinds[0]}, not true or false. Compare it, as in `n_tools > 0`."
            )
        return where

    def check_order_by(self, order_by: str) -> str:
        order = f"order by {as_code(order_by)}, doc_id"
        self._bind(f"select row_number() over ({order}) from {self._table}")
        return order_by

    def check_key(self, key: str) -> str:
        code = as_code(key)
        self._bind(f"select ({code})::varchar from {self._table} where ({code}) is null")
        return key

    def names_any(self, columns: Iterable[str], expressions: Iterable[str]) -> bool:
        try:
            _pool().sql(
                f"select row_number() over (order by {', '.join(map(as_code, expressions))}) "
                f"from (select * exclude ({', '.join(columns)}) from {self._table})"
            )
        except duckdb.BinderException:
            return True
        return False

    def _bind(self, query: str) -> list[str]:
        pool = _pool()
        try:
            if len(pool.extract_statements(query)) > 1:
                raise ValueError("holds several statements. Write one SQL expression.")
            _check_repeatable(query, pool)
            return [str(kind) for kind in pool.sql(query).types]
        except duckdb.Error as error:
            raise ValueError(self._explain(str(error))) from None

    def _explain(self, error: str) -> str:
        if column := re.search(r'Referenced column "(.+?)" (?:was )?not found', error):
            known = self.columns
            hint = "" if closest(column[1], known) else "A field of the source needs `carry`."
            hint = "It needs `score: true`." if column[1] in SCORE_COLUMNS else hint
            hint = "Text is read in `steps`." if column[1] in ("messages", "tools") else hint
            hint = hint if column[1].isidentifier() else "Text goes in single quotes. "
            return f'unknown column "{column[1]}". {suggestion(column[1], known)} {hint}'.strip()
        message = " ".join(error.split("\n\n")[0].splitlines()[:2])
        return f"DuckDB cannot run this expression. {message}"


def check_query(query: str) -> str:
    """Its tables and columns are known only when it runs."""
    pool = _pool()
    try:
        kinds = [statement.type for statement in pool.extract_statements(query)]
    except duckdb.Error as error:
        raise ValueError(str(error).partition("\n")[0] + ".") from None
    if kinds != [duckdb.StatementType.SELECT]:
        raise ValueError("is not one query. Write a single `select`.")
    _check_repeatable(query, pool)
    return query


def _check_repeatable(query: str, pool: DuckDBPyConnection) -> None:
    [(tree,)] = pool.execute("select json_serialize_sql($query)", {"query": query}).fetchall()
    if found := _UNREPEATABLE.search(tree):
        raise ValueError(
            f"{found[1] or found[2]} could give another mix on every build. For a repeatable "
            "random draw, use the column `draw`, or md5('any seed' || doc_id)."
        )


def _pool() -> DuckDBPyConnection:
    return _connection().cursor()


@cache
def _connection() -> DuckDBPyConnection:
    # A file that an expression read would be in no cache key, so results could go stale.
    return Database(connect(threads=1, enable_external_access=False)).run("expression_scope")
