from mlosr.workbench.shell import frame
from mlosr.workbench.sweep import view

view.show(frame.take_experiment())
