"""A client for the brainyard game AI server. Start with World."""
from .messages import AgentSummary, Cancel, Command, Notice, WorldError
from .world import Answer, World

__all__ = ["AgentSummary", "Answer", "Cancel", "Command", "Notice", "World", "WorldError"]
