"""Agents for war-env: the baselines, users' own code, and trained models."""

from war_agents.baselines import honest_baselines
from war_agents.loading import make_agent
from war_agents.models import model_agent, save_model
from war_agents.policy import PolicyAgent

__all__ = ["PolicyAgent", "honest_baselines", "make_agent", "model_agent", "save_model"]
