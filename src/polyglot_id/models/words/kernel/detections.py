"""Make `Detection` objects here: in Python, making one takes longer than finding the language."""

from __future__ import annotations

from polyglot_id._native.compiler.entries import PythonObject, new_float
from polyglot_id._native.compiler.intrinsics import call, runtime
from polyglot_id._native.compiler.language import compiled_once, inlined
from polyglot_id._native.memory import Array
from polyglot_id.models.words.records import Answer, DetectionMaker


@compiled_once
def new_detection(maker: DetectionMaker, answer: Answer) -> PythonObject:
    """As `Detection.__new__` does. If memory runs out, this is 0 and an error is set."""
    python, recipe = runtime().functions, maker.recipes[answer.label + 1]
    found = call(maker.new_string, maker.detection_type, recipe.arguments, 0)
    confidence = new_float(answer.confidence)
    if found and confidence:
        call(python.PyObject_GC_UnTrack, found, 0, 0)  # it can be in no cycle
        call(python.PyObject_GenericSetAttr, found, maker.label_name, recipe.label)
        call(python.PyObject_GenericSetAttr, found, maker.confidence_name, confidence)
    call(python.Py_DecRef, confidence, 0, 0)
    return found


@inlined
def new_detections(maker: DetectionMaker, answers: Array[Answer]) -> PythonObject:
    python = runtime().functions
    found = call(python.PyList_New, len(answers), 0, 0)
    for place in range(len(answers) if found else 0):
        call(python.PyList_SetItem, found, place, new_detection(maker, answers[place]))
    return found
