from mlosr.workbench.learn import view
from mlosr.workbench.shell import state

view.show(state.current())
