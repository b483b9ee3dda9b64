"""Short ways to write input rows."""

LOOK_UP = {
    "type": "function",
    "function": {
        "name": "look_up",
        "description": "Look a city up.",
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string", "description": "Its name."}},
            "required": ["city"],
        },
    },
}


def system(content):
    return {"role": "system", "content": content}


def user(content="What is 2 + 2?"):
    return {"role": "user", "content": content}


def assistant(content="It is 4.", reasoning="Add them.", **more):
    return {"role": "assistant", "content": content, "reasoning_content": reasoning, **more}


def call(arguments, name="look_up", id="call_1"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def result(content="Sunny.", id="call_1"):
    return {"role": "tool", "tool_call_id": id, "content": content}


def row(*messages, **more):
    return {"messages": list(messages), **more}


def chat(question="What is 2 + 2?", reasoning="Add them.", answer="It is 4."):
    return row(user(question), assistant(answer, reasoning))


def tool_chat(arguments, *, name="look_up", output="Sunny.", tool=LOOK_UP):
    asking = assistant(None, "Look it up.", tool_calls=[call(arguments, name)])
    return row(user("Weather?"), asking, result(output), assistant("Fine."), tools=[tool])


def numbered(count, start=0):
    """Distinct chats whose traces grow longer, so they rank in file order."""
    return [chat(f"Question {n}?", "Think" + " on" * n) for n in range(start, start + count)]


def routed(*remarks):
    """Chats that the router flags, one for each remark, which rank in file order."""
    traces = [f"A trick? {remark}".ljust(30 + n, ".") for n, remark in enumerate(remarks)]
    return [chat(f"Question {n}?", trace) for n, trace in enumerate(traces)]
