# Defines `follow()`, which keeps the command and all its children running until a signal stops one of them.
# By itself gdb returns at the first child's exit. A gdb without Python watches only the command's own process.
python
import gdb

signals = []
gdb.events.stop.connect(lambda event: isinstance(event, gdb.SignalEvent) and signals.append(event))
gdb.execute("set detach-on-fork off")
gdb.execute("set schedule-multiple on")


def follow():
    command = min(gdb.inferiors(), key=lambda inferior: inferior.num)
    while command.pid and not signals:
        command.threads()[0].switch()
        gdb.execute("continue")
end
