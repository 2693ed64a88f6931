"""The name behind an element's symbol or a simple formula, which vocabularies such as MeSH do not list."""

import re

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
    H2PO4 dihydrogen phosphate, HCO3 bicarbonate, ClO4 perchlorate, OCl hypochlorite, MnO4 permanganate"""
)
_MOLECULES = _table(
    """H2O water, H2O2 hydrogen peroxide, O2 oxygen, O2- superoxide, O3 ozone, N2 nitrogen, H2 hydrogen,
    NO nitric oxide, N2O nitrous oxide, NO2 nitrogen dioxide, CO carbon monoxide, CO2 carbon dioxide, NH3 ammonia,
    SO2 sulfur dioxide, H2S hydrogen sulfide, CH4 methane, CCl4 carbon tetrachloride, CS2 carbon disulfide,
    HCl hydrochloric acid, H2SO4 sulfuric acid, HNO3 nitric acid, H3PO4 phosphoric acid, EtOH ethanol, MeOH methanol"""
)
# The three-letter codes of IUPAC and IUB.
_AMINO_ACIDS = _table(
    """Ala alanine, Arg arginine, Asn asparagine, Asp aspartic acid, Cys cysteine, Gln glutamine, Glu glutamic acid,
    Gly glycine, His histidine, Ile isoleucine, Leu leucine, Lys lysine, Met methionine, Phe phenylalanine, Pro proline,
    Ser serine, Thr threonine, Trp tryptophan, Tyr tyrosine, Val valine"""
)
_NAMES = {f"{formula}-": name for formula, name in _ANIONS.items()} | _ELEMENTS | _MOLECULES | _AMINO_ACIDS
_MAX_CHARACTERS = 14
_BRACKETS = str.maketrans("", "", "()[] ")
_ION = re.compile(r"([A-Z][a-z]?|NH4)(\d?\++)")
_ISOTOPE = re.compile(r"(\d{1,3}m?)([A-Z][a-z]?)")
_SALT = re.compile(rf"({'|'.join(symbol for symbol in _ELEMENTS if symbol[1:] or symbol == 'K')})\d?(\w+?)\d?")


def name_of(text: str) -> str:
    """ "CaCl(2)" is "calcium chloride". Empty for a text that is no formula."""
    if len(text) > _MAX_CHARACTERS or text.islower():
        return ""
    formula = fold(text).translate(_BRACKETS)
    if formula in _NAMES:
        return _NAMES[formula]
    if (ion := _ION.fullmatch(formula)) and ion[1] in _ELEMENTS:
        return f"{_ELEMENTS[ion[1]]} {ion[2]}"
    if (isotope := _ISOTOPE.fullmatch(formula)) and isotope[2] in _ELEMENTS:
        return f"{_ELEMENTS[isotope[2]]} {isotope[1]}"
    if salt := _SALT.fullmatch(formula):
        anion = _ANIONS.get(formula[salt.start(2) :]) or _ANIONS.get(salt[2])
        return f"{_ELEMENTS[salt[1]]} {anion}" if anion else ""
    return ""
