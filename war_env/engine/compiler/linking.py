"""The quick way to compile and load kernels, through Numba's internals.

Small functions are compiled as parts of a kernel, to be optimised once, all together. Numba's
public interface optimises and assembles every function again with each of its callers, and once
more for each width of integer that it is called with. That gives the same games, but compiling
takes several times as long.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, type_callable


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """One function's LLVM code, without the code of the parts that it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.parts: dict[str, _PartLibrary] = {}
        """Every part that the function calls, directly or indirectly, keyed by symbol."""


class _PartLibrary(_Library):
    """Code that is only there to be linked into kernels."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    """A kernel, which takes in each of its parts once, and is optimised in one pass."""

    def __init__(self, codegen: Any, vectorize: bool) -> None:
        super().__init__(codegen, "kernel")
        self._vectorize = vectorize
        self.enable_object_caching()

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for part in self.parts.values():
            module.link_in(part._final_module, preserve=True)
        for symbol in self.parts:  # So that what has been inlined is dropped, and not assembled.
            module.get_function(symbol).linkage = "internal"
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = self._vectorize
        passes = binding.create_pass_builder(self.codegen._tm, tuning)
        passes.getModulePassManager().run(module, passes)


def kernel_pipeline(typing: Any, target: Any, library: Any, *rest: Any, vectorize: bool) -> Any:
    """Numba's pipeline, with a `_KernelLibrary` in place of its own."""
    return Compiler(typing, target, _KernelLibrary(target.codegen(), vectorize), *rest)


def _widened(kind: Any) -> Any:
    """Every integer is passed as an int64, except for random bits."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind


def link(function: Callable[..., Any], inline: bool, wanted: Callable[[], bool]) -> None:
    """Let compiled code call `function`, for as long as this way is `wanted`."""

    @functools.cache
    def build(kinds: tuple[Any, ...]) -> Any:
        flags = Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.no_rewrites = True  # They are for array expressions, which no part has.
        flags.error_model = "numpy"
        flags.forceinline = inline
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _PartLibrary(target.codegen(), function.__name__)
        built = compile_extra(typing, target, function, kinds, None, flags, {}, library=library)
        library.finalize()
        return built

    @functools.wraps(function)  # Numba reads the parameters' names from it.
    def signature(*kinds: Any) -> Any:
        return build(tuple(map(_widened, kinds))).signature if wanted() else None

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        built = build(signature.args)
        caller = context.active_code_library
        caller.parts |= {built.fndesc.mangled_name: built.library, **built.library.parts}
        return context.call_internal(builder, built.fndesc, signature, arguments)

    type_callable(function)(lambda context: signature)
    lower_builtin(function, types.VarArg(types.Any))(call)


def cache_quickly(dispatcher: Any) -> None:
    dispatcher._cache = _QuickCache(dispatcher.py_func)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, without first importing all that a compilation needs: that takes 0.5 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return super().load_overload(signature, _Fresh(context))


class _Fresh:
    """A target context that skips `refresh`."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)
