import pytest
from pydantic_ai.messages import BinaryContent, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from ligui.loop.context import estimate_tokens, prune


@pytest.mark.parametrize("value", ["x", "x" * 400])
@pytest.mark.parametrize("pictures", [0, 1])
def test_a_long_history_is_rewritten_rarely_and_keeps_no_old_values(value, pictures):
    messages, rewrites = [], 0
    for step in range(300):
        text = f'{"Typed. " * 20}\n- textbox "Notes" [ref=e1]: "{step} {value}"'
        content = [text, *[BinaryContent(b"picture", media_type="image/jpeg")] * pictures]
        messages.append(ModelResponse([ToolCallPart("computer", "{}", f"c{step}")]))
        messages.append(ModelRequest([ToolReturnPart("computer", content, f"c{step}")]))
        before = list(messages)
        prune(messages, max_images=20, context_window=32_000)
        rewrites += any(new is not old for new, old in zip(messages, before, strict=True))
    assert rewrites <= 300 / 18
    assert estimate_tokens(messages) < 30_000 + pictures * 30_000
