"""A view's questions, answers to them, and numbers as people type them."""

QUESTIONS = [
    {"text": "Pressure", "unit": "bar", "minimum": 2, "maximum": 6},
    {"id": "leak", "text": "Any leak?", "kind": "yes_no", "expected": False},
    {"text": "Oil", "kind": "choice", "choices": ["Clear", "Milky"], "failing": ["Milky"], "required": False},
]
FINE = {"pressure": 4, "leak": False}
HIGH = {"pressure": "7,5", "leak": False}

# The server and the phone must read each alike.
MEANINGS = {
    "3,5": [3.5],
    " -3.5 ": [-3.5],
    "\u22124": [-4],
    ",5": [0.5],
    "0,123": [0.123],
    "1234,567": [1234.567],
    "1,2340": [1.234],
    "1.234,5": [1234.5],
    "1,234.5": [1234.5],
    "1\u202f234,5": [1234.5],
    "1,234,567": [1234567],
    "1,234": [1.234, 1234],
    "12.500": [12.5, 12500],
    **{text: [] for text in ("", "-", "1,2,3", "1 2", "3 bar", "1e3", "nan", "1.234.5", "\u0663")},
}
