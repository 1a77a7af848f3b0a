"""`Workflow.batch` and `Agent.batch`."""

from ligui.api.batch.prompts import run_agent_batch
from ligui.api.batch.workflows import run_batch

__all__ = ["run_agent_batch", "run_batch"]
