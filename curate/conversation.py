"""The one conversation type that every reader produces, and its layout in Arrow."""

from typing import Literal

import msgspec
import pyarrow as pa
import xxhash

Role = Literal["system", "user", "assistant", "tool"]


class _Value(msgspec.Struct, omit_defaults=True, gc=False):
    """Field order is export order. `msgspec.to_builtins` leaves out the null fields."""


class FunctionCall(_Value):
    name: str
    arguments: str  # one JSON object


class ToolCall(_Value, kw_only=True):
    id: str | None = None
    type: str
    function: FunctionCall


class Message(_Value):
    role: Role
    content: str
    reasoning_content: str | None = None
    tool_call_id: str | None = None
    name: str | None = None
    tool_calls: list[ToolCall] | None = None


class Function(_Value):
    name: str
    description: str | None = None
    parameters: str | None = None  # one JSON object
    strict: bool | None = None


class Tool(_Value):
    type: str
    function: Function


class Conversation(_Value):
    messages: list[Message]
    tools: list[Tool] | None = None

    def doc_id(self) -> str:
        """XXH3-128 of the content in MessagePack, without call ids or the names of results."""
        turns = [
            (
                message.role,
                message.content,
                message.reasoning_content,
                None if message.role == "tool" else message.name,
                [call.function for call in message.tool_calls] if message.tool_calls else None,
            )
            for message in self.messages
        ]
        return xxhash.xxh3_128_hexdigest(_pack((turns, self.tools)))

    def packed(self) -> bytes:
        return _pack(self)

    @staticmethod
    def unpacked(packed: bytes) -> "Conversation":
        return _unpack(packed)

    def traces(self) -> list[str]:
        return [m.reasoning_content for m in self.messages if m.reasoning_content]


_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Conversation).decode
_TEXT = pa.string()
_CALL = pa.struct(
    {"id": _TEXT, "type": _TEXT, "function": pa.struct({"name": _TEXT, "arguments": _TEXT})}
)
_MESSAGE = pa.struct(
    dict.fromkeys(["role", "content", "reasoning_content", "tool_call_id", "name"], _TEXT)
    | {"tool_calls": pa.list_(_CALL)}
)
_FUNCTION = pa.struct(
    {"name": _TEXT, "description": _TEXT, "parameters": _TEXT, "strict": pa.bool_()}
)
TEXT_SCHEMA = pa.schema(
    {
        "messages": pa.list_(_MESSAGE),
        "tools": pa.list_(pa.struct({"type": _TEXT, "function": _FUNCTION})),
    }
)


def conversations_in(rows: pa.Table | pa.RecordBatch) -> list[Conversation]:
    names = [name for name in TEXT_SCHEMA.names if name in rows.schema.names]
    return msgspec.convert(rows.select(names).to_pylist(), list[Conversation])


def text_table(conversations: list[Conversation]) -> pa.Table:
    return pa.Table.from_pylist(msgspec.to_builtins(conversations), schema=TEXT_SCHEMA)
