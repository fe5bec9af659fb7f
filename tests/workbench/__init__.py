from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings import Settings


def experiment(values=None):
    return Experiment.open(Settings(values))
