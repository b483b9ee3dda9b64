"""The lines that close a push."""

from curate.publishing.release import Push


def push_lines(push: Push | None) -> list[str]:
    if push is None:
        return []
    result = "Nothing changed in" if push.was_up_to_date else "Pushed to"
    return [
        f"{result} {push.url} ({'public' if push.public else 'private'})",
        f"Commit to pin: {push.commit}",
    ]
