class _Bundled:
    """Imports the modules whose sources are in this file."""

    from importlib.machinery import ModuleSpec

    sources = {}

    def find_spec(self, name, path=None, target=None):
        is_package = any(other.startswith(name + ".") for other in self.sources)
        if is_package or name in self.sources:
            return self.ModuleSpec(name, self, is_package=is_package)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name = module.__name__
        module.__file__ = name.replace(".", "/") + ".py"
        source = self.sources.get(name + ".__init__") or self.sources.get(name, "")
        exec(compile(source, module.__file__, "exec"), vars(module))


__import__("sys").meta_path.insert(0, _Bundled())
