"""The `train` function, its PPO learner and its learning curves."""

import lazy_loader

# Pickles from earlier releases look for these classes here.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"train": ["TrainedModel", "Training"]}
)
