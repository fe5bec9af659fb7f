from mlosr.workbench.scan import view
from mlosr.workbench.shell import state

view.show(state.current())
