"""Short ways to write conversations, in OpenAI's form."""

import json

TAU = "tau-bench/gpt-4o-airline.json"


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, text=None, **arguments):
    call = {"id": f"call_{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": text, "tool_calls": [call]}


def returns(name, text):
    return {"role": "tool", "tool_call_id": f"call_{name}", "content": text}


def trials(passes):
    """Make a log from each system's passes, which have a list of 0 and 1 for each item."""
    return [
        {"id": f"t{item}", "system": system, "trial": trial, "output": f"try {trial}", "reward": passed}
        for system, items in passes.items()
        for item, tried in enumerate(items)
        for trial, passed in enumerate(tried)
    ]
