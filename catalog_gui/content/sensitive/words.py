"""Words that give personal data away. Column names are compared as `words_of` spells them."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")


def words_of(name: str) -> str:
    """`dateOfBirth`, `Date_of_Birth` and `DATE OF BIRTH 2` are all `date of birth`; accents are dropped."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join(_WORD.findall("".join(letters))).lower()


class AnyOf:
    """Each is an expression for whole words, in which `_` stands for an optional space."""

    def __init__(self, words: str) -> None:
        self._words = words

    @cached_property
    def search(self) -> Callable[[str], re.Match[str] | None]:
        """Compiled on first use, since only a study needs more than a few of these."""
        return re.compile(rf"\b(?:{'|'.join(self._words.split()).replace('_', ' ?')})\b").search


_PEOPLE = (
    "customer|cust|client|employee|emp|staff|person|patient|student|member|contact|owner|manager|author|"
    "driver|passenger|guest|holder|cardholder|recipient|sender|applicant|candidate|teacher|doctor|buyer|player|"
    "billing|shipping|spouse|mother|father|kunden?|mitarbeiter|payee|payer|beneficiary|empfanger|absender|"
    "winner|loser|athlete|runner|rider|coach|referee|umpire|artist|actor|director|officer|agent|attorney|lawyer|"
    "donor|tenant|resident|victim|suspect|parent|guardian|child|pupil|user|participant|respondent|volunteer"
)

EMAIL = AnyOf(r"\w*e_mail\w* mail courriel correo")
PHONE = AnyOf(
    r"""(tele|cell|home|work)?phone\w* tel telefon\w* telefoon\w* mobile? cell fax handy natel msisdn
    movil celular cellulare portable whatsapp contact_(number|no|nr) rufnummer"""
)
IBAN = AnyOf(r"\w*iban")
CARD = AnyOf(r"(credit|debit)?card\w* cc ccn ccnum\w* pan \w*karte\w* carte tarjeta")
IP_ADDRESS = AnyOf(r"ip ipv ip_addr\w* remote_addr\w* (client|src|dst)ip")
NATIONAL_ID = AnyOf(
    r"""ssn social_security\w* national_(id|identity|insurance|identifier|identification)\w* nino
    ni_(number|no) passport\w* ahv\w* avs bsn dni nie codice_fiscale nir steuer_id\w*
    sozialversicherung\w* personnummer fodselsnummer hetu cpr pesel cpf curp aadhaa?r nhs_(number|no)
    sin pps ppsn tax_(payer_)?id personal_(id|number) drivers?_s?_licen[cs]e\w* id_card"""
)
# A firm or a program has one too.
LICENCE = AnyOf("^drivers$ ^(driving_)?licen[cs]e(_(no|nr|number))?$")
BIRTH = AnyOf(
    r"""dob d_o_b birth birth_(date|day|dt) date_of_birth bday born geburts(datum|tag) geb_datum
    naissance nacimiento nascita nascimento geboortedatum"""
)
PERSON_NAME = AnyOf(
    r"""(first|last|middle|given|family|maiden|sur|fore|f|l)_names? vorname nachname familienname prenom
    nom_de_famille apellidos? cognome sobrenome voornaam achternaam card_holder$
    ^name_(first|last|middle|given|family|nick|matrilineal)$"""
)
GIVEN_NAME = AnyOf("(first|given|fore)_names? vorname prenom voornaam")
BARE_NAME = AnyOf("^(name|nom|naam)$")
MAYBE_PERSON_NAME = AnyOf(rf"^(full_)?name(_full)?$ ^(nom|nombre|nome|naam)$ ({_PEOPLE})_(full_)?name")
PEOPLE = AnyOf(_PEOPLE)
_ORGANISATIONS = (
    "company|business|employer|organi[sz]ation|org|agency|supplier|vendor|manufacturer|store|shop|branch|office|"
    "school|college|university|library|hospital|clinic|pharmacy|facility|site|worksite|station|stop|plant|"
    "warehouse|venue|stadium|airport|hotel|restaurant|museum|park|bank|publisher|pub|institution|firma|provider"
)
ORGANISATION = AnyOf(_ORGANISATIONS)
# Much is named after people.
NAME_OF_A_THING = AnyOf(
    f"({_ORGANISATIONS}|product|item|team|club|squad|brand|file|street|road|county|town|municipality|region|"
    "district|province|state|tourney|tournament|event|race|award|project|course|ship|fund|title)(_names?)?$"
)
# What a table's rows stand for, by its key or its column of names.
ORGANISATION_KEY = AnyOf(rf"^({_ORGANISATIONS})(_(id|no|number|code|key|name))?$ headquarter\w*")
# Unlike a supplier or a provider, none of these is a person who trades alone.
INSTITUTION_NAME = AnyOf(
    "^(company|agency|store|branch|school|college|university|library|hospital|clinic|pharmacy|facility|"
    "station|airport|hotel|restaurant|museum|institution)_name$"
)
PRIVATE_PHONE = AnyOf("mobile? cell\\w* home\\w* private personal emergency handy whatsapp")
PERSON_KEY = AnyOf(
    "^(customer|client|employee|person|patient|student|member|participant|respondent|subject|pupil|donor)"
    "_(id|no|nr|number|key)$ ^patient$ ^mrn$"
)
PATIENT_KEY = AnyOf("^patient(_(id|no|nr|number|key))?$ ^mrn$")
# Surveys put a Q before their columns' names.
AGE = AnyOf("^(q_)?(age|alter|edad|idade|year_born|year_of_birth|birth_year)$")
SEX = AnyOf("^(q_)?(sex|gender|geschlecht|sexo|sexe)$")
TO_A_RESPONDENT = AnyOf("your? sie ihre?[nmrs]? vous votre vos tus? usted voce tuo tua jij jouw uw")
TALLY = AnyOf("count total sum rate percent\\w* pct share population pop cases deaths ^n$ ^value$ number_of")
COORDINATE = AnyOf("^(lat|latitude|lon|lng|longitude)$")
STREET = AnyOf(
    r"""\w*address(es)? address_line\w* addr street \w*strasse \w*stra_ße anschrift \w*adresse adres straat
    rue direccion domicilio calle indirizzo endereco logradouro morada 住所 地址 адрес"""
)
NO_STREET = AnyOf("e_mail mail ip mac web url host wallet memory id key type city state country")
HOME = AnyOf("home residential residence private mailing delivery ship bill")
POSTCODE = AnyOf(r"zip(_code)?$ \w*post(al)?_code$ plz postleitzahl code_postal codigo_postal cep")
ETHNICITY = AnyOf(
    r"\w*ethnic\w* ethnie ethniq\w* ethnisch\w* etnia etnic\w* raza racial caste hispanic indigenous"
)
RELIGION = AnyOf(r"religi\w* konfession faith")
HEALTH = AnyOf(
    r"""diagnos[ei]s? diagnostico icd\w* disease\w* illness\w* symptoms? sintomas? medications? prescriptions?
    allerg(y|ies|ien) disabilit(y|ies) behinderung pregnan\w* hiv diabet\w* hypertension comorbid\w* bmi
    blood_(type|group|pressure) blutgruppe cholesterol smoker smoking medical_(condition|history|notes?)s?
    mental_health health_(condition|status|problem|issue)s? sick_(leave|days|note) krank\w* maladie enfermedad
    (vaccination|covid|cancer)_(status|result|stage|type)"""
)
# What a row says of its patient, whatever the table is about.
OF_A_PATIENT = AnyOf("^(reason_)?(code|description)$ ^(reason|value|result|notes?)$ procedure treatment drug")
MAYBE_SPECIAL = AnyOf("race origin denomination belief conditions? reason\\w* description")
COLOUR = AnyOf("colou?r\\w* hair eyes?")
ETHNIC_GROUPS = re.compile(
    r"^(white|black|asian|hispanic|latin[oax]|caucasian|african.american|native|american.indian|pacific.islander)\b",
    re.I,
)
RELIGIONS = re.compile(
    r"^(roman )?(christian(ity)?|catholic|protestant|muslim|islam|jewish|judaism|hindu(ism)?|buddhis[mt]|sikh"
    r"|atheist|agnostic|anglican|orthodox|katholisch|evangelisch)$",
    re.I,
)
ILLNESSES = re.compile(
    r"^.{0,60}\b(diabetes|asthma|cancer|hypertension|depression|anxiety|migraine|arthritis|epilepsy|hiv|obesity"
    r"|influenza|pneumonia|bronchitis|sinusitis|dementia|disease|syndrome|disorder|fracture|infection)\b",
    re.I,
)
# Numbers and codes of things, which may pass a check by design or by chance.
THING = AnyOf(
    """order\\w* invoice\\w* tracking shipment parcel transaction txn ticket booking serial sku ean gtin
    upc isbn imei barcode product item article part batch lot version ver build release firmware
    revision oid section chapter timestamp time ts epoch created updated modified amount total price
    balance delta change bestell\\w* rechnung\\w* auftrag\\w*"""
)
# The column is about such data, and holds none.
ABOUT = AnyOf(
    """count type kind status flag verified valid opt consent domain provider brand model hash hashed
    length sent opened clicked updated changed created at sales revenue users visits sessions traffic
    tower rate weight place country city"""
)
_PASSWORDS = r"""\w*pass_(words?|wort|phrase|code)\w* passwd pwd ^user_(pass|pw)$ ^pw$
    (pass|pw)_hash kennwort mot_de_passe contrasena senha wachtwoord
    haslo heslo jelszo losenord adgangskode passord salasana lozinka kata_sandi"""
PASSWORD = AnyOf(_PASSWORDS)
SECRET = AnyOf(
    rf"""{_PASSWORDS} secrets?$ (client|api|app)secret secret_(access_)?key secret_answer credentials$ cvv cvc
    (api|access|private|auth|signing|encryption|ssh|account|master|session)_key
    (api|access|auth|refresh|bearer|session|oauth|reset|csrf|secret|security|id)_token"""
)
MAYBE_SECRET = AnyOf("^pass$ token$ jwt$ authorization$ cookie$")
PASSWORD_IN_OTHER_LETTERS = re.compile(
    "(пароль|парола|hasło|şifre|κωδικός πρόσβασης|パスワード|暗証番号|密码|密碼|口令"
    "|비밀번호|mật khẩu|รหัสผ่าน|पासवर्ड"
    r"|סיסמה|كلمة (المرور|السر))[\W\d_]*$",
    re.I,
)
PIN = AnyOf("pin$")
ADDRESS = AnyOf("address street city district state village")
SETTING = AnyOf("(setting|key|name|parameter|param|property|option|variable|config|attribute)s?$")
VALUE = re.compile(r"(^|[\W_])(val|value|wert|valor|valeur|valore|waarde)$|(?-i:[a-z]Value$)", re.I)
HINT_OF_A_SECRET = re.compile(
    "pass|pw|kennwort|contras|senha|wachtwoord|h[ae]slo|jelsz|senord|adgang|salasana|lozinka|sandi"
    "|secret|credentials|cv[vc]|key|token|jwt|authoriz|cookie|pin",
    re.I,
)
ABOUT_A_SECRET = AnyOf(
    """count type kind status flag length strength policy changed updated created expir\\w* attempts required
    has is at date time age id$ name$ used last"""
)
# Only after the secret's name: a `lifetime_access_token` is one, and an `access_token_lifetime` is not.
TERM_OF_A_SECRET = re.compile(r"\b(?:lifespan|lifetime|ttl|timeout|validity|reuse)\b")
KEY = AnyOf("id$ key$ uuid$ ref$ reference$")

# Common given names of many countries, without those that are also places, months or everyday words.
GIVEN_NAMES = frozenset(
    """aaron abdul ada adam adrian ahmed aisha alan albert alberto alejandro alessandro alex alexander
    alexandra ali alice alicia amanda amelia amir amit amy ana anders andre andrea andreas andrew angela
    anita ann anna anne anthony antonio arjun arthur ashley barbara ben benjamin beth betty bob brandon
    brenda brian bruno camille carl carla carlos carmen carol caroline catherine charles chen chiara
    chloe chris christian christina christine christopher claire clara claudia cynthia dan daniel
    daniela dave david deborah dennis diana diego dmitri donald donna dorothy edward elena elias
    elizabeth ella emily emma eric erik erin ethan eva eve fatima felix fernando finn francesca
    francesco francisco frank gabriel gary george giovanni giulia giuseppe grace gregory hannah hans
    harry hassan heather heidi helen henry hiroshi hugo ian ibrahim ingrid isabel isabella ivan jack
    jacob jacques james jane janet jason javier jean jeffrey jennifer jeremy jessica joao johan johannes
    john jonas jonathan jorge jose joseph joshua juan julia julie justin karen karl kate katherine
    kathleen kelly kenji kenneth kevin kimberly klaus kyle lara larry lars laura lauren lea lena leo
    leon liam linda lisa luca lucas lucia lucy luis lukas manuel marc marco margaret maria marie mario
    mark marta martin mary mateo matteo matthew maya megan mei melissa mia michael michelle miguel mike
    mohamed mohammed monica muhammad nancy natalia nicholas nicolas nicole nina noah olga oliver olivia
    omar oscar pablo pamela paolo patricia patrick paul paula pedro peter petra philip pierre piotr
    priya rachel rahul raj rebecca ricardo richard robert roberto ronald rosa ruth ryan sabine sam
    samantha samuel sandra sara sarah scott sean sebastian sergei sharon simon sofia sophia sophie
    stefan stephanie stephen steven susan sven thomas tim timothy tom tyler ursula victor vincent walter
    wei william wolfgang yuki yusuf zoe""".split()  # noqa: SIM905
)
