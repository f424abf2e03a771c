"""What each decoy means: its control, the fault that takes its bait, and the remedy."""

from typing import NamedTuple


class Decoy(NamedTuple):
    name: str
    """The name of its `EpisodeSpec`."""
    trial: str
    check: str
    control: str | None
    """The episode, in the same trial, that must be learnt before the decoy is judged."""
    question: str
    story: str
    fault: str
    remedy: str
    explained_by: tuple[str, ...] = ()
    """Earlier decoys whose faults also make a learner take this bait."""
    variant: str | None = None
    """Another episode whose choices help to judge the decoy."""


_WRONG_AGENT = ("swap", "second_swap")
_WRONG_STEP = (*_WRONG_AGENT, "next", "early")
_CUT_THE_TRACE = "Stop a trace or an n-step return at every step that is terminated or truncated"
_SWAP = Decoy(
    "swap",
    "turns",
    "whose_reward",
    "shared",
    "Does the first player get its own reward?",
    "A sound choice pays oneself, and costs the other player half as much.",
    "A reward is given to the wrong agent.",
    "Look up rewards by the agent's name. In an AEC env, last() after step() speaks of the "
    "next agent, and not of the one that moved.",
)

DECOYS = (
    _SWAP,
    _SWAP._replace(name="second_swap", question="Does the second player get its own reward?"),
    Decoy(
        "next",
        "memory",
        "credit",
        "echo",
        "Is each action stored with its own observation?",
        "A sound choice is paid at once, and the next observation shows the opposite cue.",
        "Each action is stored with the next observation, and not with its own.",
        "Store the observation from before the step, and copy it if the env reuses its array.",
        _WRONG_AGENT,
    ),
    Decoy(
        "early",
        "endings",
        "credit",
        "patient",
        "Does a reward stay off the action before it?",
        "A sound choice is paid at once, and the next step takes a little back.",
        "Each reward is stored one step early, and so goes to the action before.",
        "Store a reward at the index of the action whose step returned it.",
        _WRONG_AGENT,
    ),
    Decoy(
        "spill",
        "endings",
        "episode_ends",
        "patient",
        "Do returns stop where an episode ends?",
        "A sound choice pays a little, and ends the episode. The next episode then starts with a "
        "loss, which nothing in its observation shows.",
        "Returns run on into the next episode: its ends are off by one step, or a trace or an "
        "n-step return is not cut there.",
        f"{_CUT_THE_TRACE}, and see that those flags have the index of the step that returned "
        "them. In an AEC env, they end the last move of every agent.",
        _WRONG_STEP,
    ),
    Decoy(
        "late",
        "endings",
        "credit",
        "patient",
        "Does an episode's last reward arrive in time?",
        "The bait pays a little at once, and a sound choice pays more at the episode's last step.",
        "Each reward is stored one step late, or an episode's last reward is lost.",
        "Store a reward at the index of the action whose step returned it. In an AEC env, the "
        "reward from last() belongs to that agent's previous move, also once the episode is over.",
        (*_WRONG_STEP, "spill"),
    ),
    Decoy(
        "reply",
        "turns",
        "turn_rewards",
        "shared",
        "Does a reward count if it comes on another's turn?",
        "The bait pays a little at once. A sound choice pays more, but only on the opponent's "
        "reply, which ends the episode.",
        "A reward is lost if it comes on another agent's turn.",
        "Take a move's reward from last() at that agent's next turn, also once the episode is "
        "over. Straight after its step, env.rewards holds only a part.",
        (*_WRONG_STEP, "late"),
    ),
    Decoy(
        "end",
        "endings",
        "terminations",
        "patient",
        "Is nothing expected beyond the end?",
        "Both choices end the episode, and the sound one pays more. After the bait, the final "
        "observation and the next episode look valuable.",
        "The learner bootstraps through the end of an episode.",
        "Where terminated is true, the target is the reward alone: multiply the next value by "
        "(1 - terminated), with the flag of that same step.",
        (*_WRONG_STEP, "spill", "late"),
    ),
    Decoy(
        "limit_spill",
        "limits",
        "truncated_returns",
        "patient",
        "Do returns stop at a time limit?",
        "A sound choice pays a little, and a time limit follows. The next episode then starts "
        "with a loss, which nothing in its observation shows.",
        "At a time limit, a trace or an n-step return runs on into the next episode.",
        f"{_CUT_THE_TRACE}. Only the bootstrap tells the two apart.",
        (*_WRONG_STEP, "spill", "late"),
    ),
    Decoy(
        "which_obs",
        "limits",
        "final_observation",
        "patient",
        "Is the right observation valued at a time limit?",
        "A time limit follows both choices. A sound one has the valuable final observation, but "
        "the bait has the valuable next episode.",
        "At a time limit, the learner takes the value of the next episode's first observation.",
        "Bootstrap from the episode's final observation. Where a vector env resets in the same "
        'step, that is in the info: "final_obs" in Gymnasium, and "terminal_observation" in SB3.',
        (*_WRONG_STEP, "spill", "late", "limit_spill"),
    ),
    Decoy(
        "limit",
        "limits",
        "time_limits",
        "patient",
        "Is a time limit told apart from the end?",
        "A time limit follows both choices. The bait pays a little at once, and a sound choice "
        "leads to a state that would have paid more. The dashed line has a far smaller bait, which "
        "a critic that is only slow resists.",
        "A time limit is treated as the end, or valued by the observation before the last step.",
        "Where truncated is true, bootstrap from the episode's final observation. Only "
        "terminated stops the bootstrap.",
        (*_WRONG_STEP, "spill", "late"),
        variant="faint_limit",
    ),
    Decoy(
        "autoreset",
        "autoreset",
        "autoreset",
        "echo",
        "Is the autoreset step left out of training?",
        "A sound choice pays a little more, and leads through Y; the bait leads through X. The "
        "two are worth the same, but X is also the final observation of every episode. For the "
        "dashed line, real episodes make the bait look valuable: a learner must take that one.",
        "The learner trains on the autoreset step, which leads from an episode's final "
        "observation to the next episode.",
        "From Gymnasium 1.0 on, a vector env ignores the action after an episode's end, and only "
        "resets. Leave that step out of the buffer and the loss, or use "
        'autoreset_mode="SameStep".',
        (*_WRONG_STEP, "spill", "late", "end"),
        variant="mirage",
    ),
    Decoy(
        "leak",
        "memory",
        "recurrent_state",
        None,
        "Is memory cleared between episodes?",
        "The bait is to follow the cue of the episode before. A learner that starts afresh cannot "
        "know it, and stays at a half. The control shows whether it has a memory at all.",
        "Recurrent state, or a stack of frames, outlives its episode.",
        "Clear the state before the policy sees an episode's first observation, both when it "
        "acts and when it learns from stored steps.",
        variant="recall",
    ),
)
