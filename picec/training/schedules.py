"""Values that change over a stage. They follow from the step alone, so they need no state."""

from picec.training.settings import Adversary, Schedule


def learning_rate(stage: Schedule, step: int) -> float:
    """Constant between a linear warm-up and a linear decay."""
    rising = (step + 1) / (stage.warmup + 1)
    falling = (1 - step / stage.steps) / stage.decay if stage.decay else 1.0
    return stage.lr * min(rising, falling, 1.0)


def adversarial_weight(adversary: Adversary, progress: float) -> float:
    """Section 4.3: small at first, then rising. `progress` runs from 0 to 1 over the stage."""
    begin, end = adversary.rise
    risen = min(max((progress - begin) / (end - begin), 0.0), 1.0)
    return adversary.first_weight * (adversary.last_weight / adversary.first_weight) ** risen
