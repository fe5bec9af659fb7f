from mlosr.workbench.compare import view
from mlosr.workbench.shell import frame

view.show(frame.take_experiment())
