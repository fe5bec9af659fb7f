from mlosr.workbench.shell import frame
from mlosr.workbench.slan import view

view.show(frame.take_experiment())
