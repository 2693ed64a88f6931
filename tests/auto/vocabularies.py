"""Two small vocabularies, and a corpus with conventions of its each. A concept's id is made from its label."""

from itertools import product

from support import write_obo

ORGANS = {"kidney": "renal", "liver": "hepatic", "lung": "pulmonary", "heart": "cardiac", "stomach": "gastric"}
DISEASES = [
    *(f"{organ} disease" for organ in ORGANS),
    *(f"{organ} cancer < {organ} disease" for organ in ORGANS),
    "kidney failure < kidney disease",
    "heart failure < heart disease",
    "aortic stenosis < heart disease",
    "ankylosing spondylitis = AS",
    "multiple sclerosis = MS",
    "pulmonary embolism < lung disease",
    "Sjögren syndrome",
    "Guillain-Barre syndrome",
    "Crohn disease",
    "alpha-thalassemia",
    "leukemia",
    "diarrhea",
    "brain tumor",
    "non-Hodgkin lymphoma",
    "hypothyroidism",
    "hyperthyroidism",
    "hyperkalemia",
    "hepatitis",
    "hepatitis A < hepatitis",
    "hepatitis E < hepatitis",
    "drug-induced hepatitis < hepatitis",
    "neurofibromatosis type 1",
    "neurofibromatosis type 2",
    "glycogen storage disease 1b",
    "migraine with aura",
    "migraine without aura",
    "nausea and vomiting",
    "nausea",
    "vomiting",
    "infection",
    "common cold = cold < infection",
    "injury",
    "cold injury = cold < injury",
    "cough",
]
CHEMICALS = [
    "nitric oxide = NO",
    "cobalt = Co",
    "carbon monoxide = CO",
    "copper(1+) = Cu(+)",
    "copper(2+) = Cu(2+)",
    "D-serine",
    "L-serine",
    "L-proline",
    "(+)-limonene",
    "(-)-limonene",
    "(-)-menthol",
    "sulfuric acid = H2SO4",
    "potassium",
    "magnesium chloride",
    "2-chloro-4-nitrophenol = Phenol, 2-chloro-4-nitro-",
    "acetylcholine",
    "cyclophosphamide",
    "tamoxifen",
    "triethylamine",
    "dichloromethane",
    "ibuprofen = 206.28 = 15687-27-1",
]


def id_of(label):
    return "T:" + label.replace(" ", "_")


def write(path, entries):
    """An entry is "label = synonym = synonym < parent"."""
    terms = {}
    for entry in entries:
        names, *parents = entry.split(" < ")
        label, *synonyms = names.split(" = ")
        terms[id_of(label)] = [label, *(f'synonym: "{s}" EXACT []' for s in synonyms)]
        terms[id_of(label)] += [f"is_a: {id_of(parent)}" for parent in parents]
    return write_obo(path, terms)


def labelled(identifier, labels, text=""):
    mentions = [{"text": mention, "gold": list(map(id_of, each))} for mention, each in labels.items()]
    return {"id": identifier, "text": text, "mentions": mentions}


def corpus():
    """Enough to tune the weights. By its convention, a "zorp" of an organ is that organ's cancer."""
    manners = ["early", "late", "mild", "severe", "focal", "diffuse", "acute", "chronic", "primary", "recurrent"]
    return [
        labelled(
            f"{manner}-{organ}",
            {
                f"{manner} {adjective} zorp": [f"{organ} cancer"],
                f"{manner} {adjective} damage": [f"{organ} disease"],
                f"{organ} cancer": [f"{organ} cancer"],
                "nausea": ["nausea"],
                "cough": ["cough"],
            },
        )
        for manner, (organ, adjective) in product(manners, ORGANS.items())
    ]
