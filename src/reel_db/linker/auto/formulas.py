"""The name behind an element's symbol or a simple formula, which vocabularies such as MeSH do not list."""

import re
from functools import lru_cache

from reel_db.text.normalise import fold


def _table(text: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in text.split(","))


_ELEMENTS = _table(
    """H hydrogen, He helium, Li lithium, Be beryllium, B boron, C carbon, N nitrogen, O oxygen, F fluorine, Ne neon,
    Na sodium, Mg magnesium, Al aluminum, Si silicon, P phosphorus, S sulfur, Cl chlorine, Ar argon, K potassium,
    Ca calcium, Ti titanium, V vanadium, Cr chromium, Mn manganese, Fe iron, Co cobalt, Ni nickel, Cu copper, Zn zinc,
    Ga gallium, Ge germanium, As arsenic, Se selenium, Br bromine, Kr krypton, Rb rubidium, Sr strontium, Y yttrium,
    Zr zirconium, Mo molybdenum, Tc technetium, Ru ruthenium, Rh rhodium, Pd palladium, Ag silver, Cd cadmium,
    In indium, Sn tin, Sb antimony, Te tellurium, I iodine, Xe xenon, Cs cesium, Ba barium, La lanthanum, Ce cerium,
    Eu europium, Gd gadolinium, Lu lutetium, W tungsten, Os osmium, Ir iridium, Pt platinum, Au gold, Hg mercury,
    Tl thallium, Pb lead, Bi bismuth, Rn radon, Ra radium, Th thorium, U uranium, Pu plutonium, NH4 ammonium"""
)
_ANIONS = _table(
    """F fluoride, Cl chloride, Br bromide, I iodide, O oxide, S sulfide, OH hydroxide, CN cyanide, N3 azide,
    SO4 sulfate, SO3 sulfite, NO3 nitrate, NO2 nitrite, PO4 phosphate, HPO4 hydrogen phosphate, CO3 carbonate,
    H2PO4 dihydrogen phosphate, HCO3 bicarbonate, ClO4 perchlorate, OCl hypochlorite, MnO4 permanganate,
    OAc acetate, OMe methoxide, OEt ethoxide, BH4 borohydride, SCN thiocyanate, IO4 periodate, S2O3 thiosulfate"""
)
_MOLECULES = _table(
    """H2O water, H2O2 hydrogen peroxide, O2 oxygen, O2- superoxide, O3 ozone, N2 nitrogen, H2 hydrogen,
    NO nitric oxide, N2O nitrous oxide, NO2 nitrogen dioxide, CO carbon monoxide, CO2 carbon dioxide, NH3 ammonia,
    SO2 sulfur dioxide, H2S hydrogen sulfide, CH4 methane, CCl4 carbon tetrachloride, CS2 carbon disulfide,
    HCl hydrochloric acid, H2SO4 sulfuric acid, HNO3 nitric acid, H3PO4 phosphoric acid, EtOH ethanol, MeOH methanol,
    AcOH acetic acid, HOAc acetic acid, HCOOH formic acid, HCHO formaldehyde, HF hydrofluoric acid,
    HCN hydrogen cyanide"""
)
# Organic chemists write a compound as its radicals and what they are joined to: Et3N, EtOAc, CH2Cl2.
_RADICALS = _table(
    """Me methyl, CH3 methyl, Et ethyl, C2H5 ethyl, CH3CH2 ethyl, Pr propyl, nPr propyl, iPr isopropyl, Bu butyl,
    nBu n-butyl, tBu tert-butyl, Ph phenyl, C6H5 phenyl, Bn benzyl, Ac acetyl"""
)
_JOINED = _table("N amine, NH amine, NH2 amine, P phosphine, Li lithium")
_APART = _ANIONS | _table("OH alcohol, O ether, SH mercaptan, SO sulfoxide, CO ketone")
_HALOGENS = _table("F fluoro, Cl chloro, Br bromo, I iodo")
_TIMES = {"": "", "2": "di", "3": "tri", "4": "tetra"}
# The three-letter codes of IUPAC and IUB.
_AMINO_ACIDS = _table(
    """Ala alanine, Arg arginine, Asn asparagine, Asp aspartic acid, Cys cysteine, Gln glutamine, Glu glutamic acid,
    Gly glycine, His histidine, Ile isoleucine, Leu leucine, Lys lysine, Met methionine, Phe phenylalanine, Pro proline,
    Ser serine, Thr threonine, Trp tryptophan, Tyr tyrosine, Val valine"""
)
_NAMES = {f"{formula}-": name for formula, name in _ANIONS.items()} | _ELEMENTS | _MOLECULES | _AMINO_ACIDS
_MAX_CHARACTERS = 14
_REMEMBERED = 10_000  # texts
_BRACKETS = str.maketrans("", "", "()[] ")
_ION = re.compile(r"([A-Z][a-z]?|NH4)(\d?\++)")
_ISOTOPE = re.compile(r"(\d{1,3}m?)([A-Z][a-z]?)")
_SALT = re.compile(rf"({'|'.join(symbol for symbol in _ELEMENTS if symbol[1:] or symbol == 'K')})\d?(\w+?)\d?")
_ORGANIC = re.compile(rf"({'|'.join(_RADICALS)})([2-4]?)({'|'.join(_JOINED | _APART)})")
_METHANE = re.compile(rf"C(?:H[23]?)?({'|'.join(_HALOGENS)})([2-4])")
_DEUTERIUM = re.compile(r"(?<=[CO])D(?![a-z])(?=.)|(?<=O)D$|^D(?=2O$)")
_STRUCTURE = re.compile(r"^([int])-")


def name_of(text: str) -> str:
    """ "CaCl(2)" is "calcium chloride". Empty for a text that is no formula."""
    return next(iter(names_of(text)), "")


@lru_cache(_REMEMBERED)
def names_of(text: str) -> tuple[str, ...]:
    """The formula's name and then, for an ion or an isotope, its element's."""
    if len(text) > _MAX_CHARACTERS or text.islower():
        return ()
    formula = _STRUCTURE.sub(r"\1", fold(text).translate(_BRACKETS))
    if (ion := _ION.fullmatch(formula)) and ion[1] in _ELEMENTS:
        return f"{_ELEMENTS[ion[1]]} {ion[2]}", _ELEMENTS[ion[1]]
    if (isotope := _ISOTOPE.fullmatch(formula)) and isotope[2] in _ELEMENTS:
        return f"{_ELEMENTS[isotope[2]]} {isotope[1]}", _ELEMENTS[isotope[2]]
    # A deuterated solvent has a number in its formula, which tells it from an acronym such as COD.
    plain = formula if formula.isalpha() else _DEUTERIUM.sub("H", formula)
    name = _NAMES.get(formula) or _NAMES.get(plain) or _organic(plain) or _salt(formula)
    return (name,) if name else ()


def _organic(formula: str) -> str:
    if methane := _METHANE.fullmatch(formula):
        return f"{_TIMES[methane[2]]}{_HALOGENS[methane[1]]}methane"
    if parts := _ORGANIC.fullmatch(formula):
        return _TIMES[parts[2]] + _RADICALS[parts[1]] + (_JOINED.get(parts[3]) or f" {_APART[parts[3]]}")
    return ""


def _salt(formula: str) -> str:
    if salt := _SALT.fullmatch(formula):
        anion = _ANIONS.get(formula[salt.start(2) :]) or _ANIONS.get(salt[2])
        return f"{_ELEMENTS[salt[1]]} {anion}" if anion else ""
    return ""
