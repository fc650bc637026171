"""What training by reward takes and gives, beyond the names in `glasswork.nvm`."""

from glasswork.nvm.reinforce.finite.model import FiniteModel
from glasswork.nvm.reinforce.tasks import Episode
from glasswork.nvm.reinforce.trials.extraction import Extraction
from glasswork.nvm.reinforce.trials.lengths import LengthTest
from glasswork.nvm.reinforce.trials.results import Trial

__all__ = ["Episode", "Extraction", "FiniteModel", "LengthTest", "Trial"]
