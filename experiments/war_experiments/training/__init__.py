"""The machinery of `train`: the learner, and its learning curves."""

import lazy_loader

# Released pickles look for these classes here.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"train": ["TrainedModel", "Training"]}
)
