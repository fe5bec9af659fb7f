from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings


def experiment(values=None):
    return Experiment.open(Settings(values))
