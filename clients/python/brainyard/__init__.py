"""A client for the brainyard game AI server. Start with World."""
from .columns import Column
from .commands import Batch
from .messages import AgentSummary, Cancel, Command, Notice, WorldError
from .world import Answer, World

__all__ = ["AgentSummary", "Answer", "Batch", "Cancel", "Column", "Command", "Notice", "World", "WorldError"]
