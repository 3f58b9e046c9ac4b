"""Stands by with one script compiled, and has a copy of itself run it for each request.

This process never runs the script and never sees a request, so each copy starts from the same
state. If it ends before its greeting, the script is started in the usual way. warm.rs is the other
side.
"""
import os
import sys

SOCKET = 63
# Importing these changes nothing that a copy could tell, and `random` seeds itself again in each.
SHAREABLE = {
    "argparse", "array", "bisect", "collections", "copy", "dataclasses", "decimal", "fractions",
    "functools", "heapq", "itertools", "math", "operator", "random", "re", "string", "typing",
}

script = sys.argv[1]
if sys.path[0] == "":
    sys.path[0] = os.path.dirname(os.path.realpath(script))
for folder in filter(os.path.isdir, [sys.path[0], *os.getenv("PYTHONPATH", "").split(":")]):
    # The user's own module would be imported in place of the standard one.
    if any(name.removesuffix(".py") in sys.stdlib_module_names for name in os.listdir(folder)):
        sys.exit()

import _socket
import atexit
import gc
import resource


def stand_by():
    """Returns only in a copy."""
    gc.freeze()
    os.write(SOCKET, b"!")
    while copy := os.fork():
        _, status, used = os.wait4(copy, 0)
        microseconds = int((used.ru_utime + used.ru_stime) * 1e6)
        os.write(SOCKET, b"%d %d %d" % (status, microseconds, used.ru_maxrss))


def take_request():
    length, control, _, _ = channel.recvmsg(4, _socket.CMSG_SPACE(64), _socket.MSG_WAITALL)
    body = channel.recv(int.from_bytes(length, sys.byteorder), _socket.MSG_WAITALL)
    largest_file, *arguments = body.split(b"\0")
    sys.argv = [script, *map(os.fsdecode, arguments)]
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(largest_file), int(largest_file)))
    # They come in rising order from 3, so none is replaced before it is used.
    files = memoryview(control[0][2]).cast("i")
    for number, file in enumerate(files):
        os.dup2(file, number)
    channel.close()
    os.closerange(len(files), files[-1] + 1)


def leave_quickly():
    """Taking Python apart costs more than most scripts do, and only a finaliser could tell."""
    made = set(map(type, gc.get_objects()))
    has_finalisers = any(hasattr(kind, "__del__") for kind in made)
    try:
        if exit_code in range(256) and len(sys.modules) == module_count and not has_finalisers:
            for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
                stream.flush()
            os._exit(exit_code)
    except Exception:
        pass  # The script closed or replaced a stream, and Python knows what to do about it.
    # Or the script's globals would be cleared before its finalisers ran.
    gc.unfreeze()


with open(script, "rb") as source:
    code = compile(source.read(), script, "exec")
for name in SHAREABLE.intersection(code.co_names):
    __import__(name)
main = sys.modules["__main__"] = type(sys)("__main__")
vars(main).update(__file__=script, __cached__=None, __builtins__=__builtins__, __annotations__={})
main.__loader__ = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", script)
# Room for the frames that are ours.
sys.setrecursionlimit(sys.getrecursionlimit() + 2)
# The first to be registered is the last to be called.
atexit.register(leave_quickly)
exit_code, module_count = None, len(sys.modules)
channel = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, os.dup2(3, SOCKET))
os.close(3)

stand_by()
take_request()
try:
    exec(code, vars(main))
    exit_code = 0
except SystemExit as leaving:
    exit_code = 0 if leaving.code is None else leaving.code if type(leaving.code) is int else None
    raise
except Exception as error:
    error.__traceback__ = error.__traceback__.tb_next
    sys.excepthook(type(error), error, error.__traceback__)
    sys.exit(1)
