"""Words that tell a row's part in a table, in the languages that offices most often write."""

import re
import unicodedata
from functools import lru_cache

# Nouns that name what a column holds, and are seldom what it holds. Without accents.
_NAME_WORDS = frozenset(
    """
    abbr abbrev abbreviation abstract account acronym action activity actor address affiliation age agency
    album alias amount animal answer area article artist asset assignee attribute author authority body
    borough branch brand breed building campus capital caption categories category cause channel chapter city
    class classification client club code col color colour column command comment committee company component
    concept condition constituency contact content context continent count countries country county course
    currency customer dataset date day default definition department dept desc description designation
    destination detail device diagnosis disease district division document domain drug element email employee
    employer entity entry event example expected explanation facility family feature field file filename
    firm firstname folder format frequency from function gender gene genre genus grade group habit habitat
    header heading headline host hostname id identifier image index indicator industry ingredient input
    institution iso issue item key keyword kind label lang language lastname lat latitude lemma level link
    locale location login lon longitude manufacturer material meaning measure member message method metric
    model module month municipality name nationality note number object occupation operator option order org
    organisation organism organization origin outcome output owner package parameter parent party password
    path patient pattern period person phase phone phrase place plant platform player position postcode
    predicate prefix price priority product profession program programme project prompt property protein
    provider province publisher purpose quantity quarter query question rank rating reason ref reference
    region relation remark requirement resource response result role room route rule sample scenario school
    score section sector segment sentence sentiment sequence series service setting sex site size sku slug
    source speaker species stage state station status step street subject suffix summary supplier surname
    symbol synonym table tag target task taxon team term text theme ticker time timestamp title to token topic
    town translation treatment type unit uri url usage user username value variable vendor venue version ward
    website week word year zip zone
    assessment barcode citation cohort criteria criterion deadline dimension dose duration equipment
    ethnicity formula goal identification instruction instrument journal jurisdiction layer locality
    methodology neighborhood neighbourhood objective observation ownership participant procedure process
    qualification recipient recommendation religion responsibility shortname specification subcategory
    subgroup subregion subtype suburb taxa territory tool tract trait varname village wavelength
    actividad asignatura cargo clase comentario concepto definicion dependencia distrito entidad especie
    etiqueta fuente grupo indicador institucion localidad objetivo observacion observaciones proceso
    programa proyecto responsable unidad
    atividade bairro definicao disciplina instituicao observacao observacoes orgao pergunta produto resposta
    unidade
    auteur etablissement fonction groupe intitule lieu niveau organisme produit remarque secteur unite
    autor begriff bereich bezirk einheit erlauterung kommentar kurzel landkreis merkmal produkt thema
    autore denominazione gruppo nazione prodotto settore tipologia titolo
    jenis kabupaten kecamatan kelurahan keterangan kode provinsi
    автор вид группа должность значение комментарий номер область организация показатель примечание район
    переменная параметр признак расшифровка
    abteilung anschrift art artikel bemerkung beschreibung betrag bezeichnung bundesland datum firma frage
    gemeinde geschlecht gruppe jahr kanton kategorie kreis kunde land monat nachname nr nummer ort plz quelle
    stadt strasse titel typ vorname wert
    adresse annee categorie commentaire commune departement libelle mois nom pays prenom titre valeur ville
    ano apellido apellidos categoria cidade ciudad codigo departamento descricao descripcion direccion
    campo coluna columna tabela tabla variavel colonne spalte tabelle
    clave contrasena correo empresa senha telefono telefone
    endereco estado fecha municipio nombre nome pais pregunta producto provincia respuesta sexo sigla texto
    tipo titulo usuario valor anno citta codice cognome comune descrizione indirizzo regione
    gemeente jaar naam omschrijving plaats navn namn kommun kommune nimi nazwa nazev opis kod rok ad adi il
    imie nazwisko miasto adres data etunimi sukunimi kunta kaupunki osoite jmeno prijmeni mesto nev varos
    soyad
    soyadi sehir ilce fornamn efternamn fornavn etternavn efternavn voornaam achternaam woonplaats stad kota
    alamat ten nume prenume oras ime prezime ονομα επωνυμο πολη κωδικος назва місто прізвище адрес
    الاسم اسم المدينة القسم العنوان النوع الدولة التاريخ الرقم نام شهر שם עיר כתובת סוג תאריך
    nama год город дата имя код категория наименование название описание регион страна тип фамилия
    """.split()  # noqa: SIM905
)
_ENDS_AS_A_NAME = re.compile(
    "(?i)(name|code|nummer|名|称|名前|号|码|碼|コード|类型|类别|分類|地址|住所|内容|说明|备注|備考"
    "|日期|时间|城市|地区|单位|性别|部门|描述|标题|項目|種別|区分|単位|명|이름|코드|구분|주소"
    "|시군구|지역|분류|유형|내용|비고|번호|항목)$"
).search
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*").findall
_MARKED_NUMBER = re.compile(r"([0-9]{5,}|-?[0-9]*\.[0-9]+)[A-Za-z]{1,2}").fullmatch
_LONGEST_NAME = 100
_LONGEST_NAME_WORDS = 6

LINKING_WORDS = frozenset({"of", "the", "and", "in", "for", "per", "is", "are", "by", "with"})
is_missing_word = re.compile(
    r"(?i)unknown|unk|withheld|pending|tb[acd]|absent|refused|suppressed|redacted|confidential|n[adrs]|x+"
    r"|(not|no) \w+|unbekannt|inconnu|desconocido"
).fullmatch
is_kind_of_answer = {"Open-Ended Response"}.__contains__  # SurveyMonkey writes it under a question.
names_an_axis = re.compile(r"\w+ \((Labels|Codes)\)").fullmatch  # As Eurostat heads the rows' names.
is_code_or_label = re.compile("(?i)(code|label)s?").fullmatch
is_made_up_name = re.compile("(Columna?|Colonn[ea]|Coluna|Spalte|Kolom|Столбец|列)[0-9]+").fullmatch
is_pivot_caption = re.compile(  # As Excel writes it over the groups of a pivot table.
    "Column Labels|Spaltenbeschriftungen|Étiquettes de colonnes|Etiquetas de columna|Rótulos de Coluna"
    "|Etichette di colonna|Kolomlabels|Названия столбцов|列标签|列ラベル|열 레이블"
).fullmatch
is_pivot_corner = re.compile(
    "Row Labels|Zeilenbeschriftungen|Étiquettes de lignes|Etiquetas de fila|Rótulos de Linha"
    "|Etichette di riga|Rijlabels|Названия строк|行标签|行ラベル|행 레이블"
).fullmatch
is_pivot_blank = re.compile(
    r"\((blank|Leer|vide|en blanco|vazio|vuoto|leeg|пусто|空白|비어 있음)\)"
).fullmatch
is_a_time_name = re.compile("(?i)date(time)?|time(stamp)?").fullmatch
names_a_definition = re.compile("(?i)descri|defini|meaning|explanation|beschreibung").match
names_a_period = re.compile("(?i)date|time|year|quarter|month|week|day|period").fullmatch
is_unnamed = re.compile("Unnamed: [0-9]+").fullmatch  # As pandas fills an empty name.
is_byline = re.compile(
    r"(?i)(prepared|compiled|produced|checked|approved|reviewed|noted|submitted)( and \w+)? (by|for|on)\b"
    r"|erstellt (von|am)|(elaborado|preparado) por|(préparé|établi) par"
).match
is_language = re.compile(
    r"(?i)english|spanish|french|german|italian|portuguese|dutch|russian|chinese|japanese|korean|arabic|hindi"
    r"|español|français|deutsch|italiano|português|nederlands|русский|中文|日本語|한국어"
).fullmatch
is_code = re.compile(r"[A-Za-z]+-?[0-9]+").fullmatch
is_day_or_month = re.compile(
    r"(?i)(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may"
    r"|june?|july?|aug(ust)?|(sep|sept|oct|nov|dec)([eo]m?ber)?"
).fullmatch
is_unit = re.compile(
    r"(?i)[(\[].*[)\]]|(in )?([%‰$€£¥#°].{0,8}|'?000s?"
    r"|[kmcµunhdMG]?(m|g|l|s|w|wh|pa|v|a|j|hz|b|t|mol)[23²³]?"
    r"|deg.{0,8}|[ckfh]|min|sec|ha|ft|lbs?|mph|pp[mb]|psi|rpm|bar|pcs|pieces|eur|usd|gbp|chf|no\.|number"
    r"|per ?cent|(thousand|million|year|day|hour|tonne|person|dollar)s?|(?![0-9.]+/[0-9.]+$)\S{1,6}/\S{1,6}"
    r"|string|text|str|int(eger)?|float|double|numeric|bool(ean)?|date(time)?|[0-9]+[sdn])"
).fullmatch

_TOTAL_WORDS = (
    r"(sub-?)?totals?|totale|totaal|totalt|totaux|totali|sum|summe|somme|suma|summa|soma|insgesamt|zusammen"
    r"|gesamt\w*|ensemble|razem|celkem|toplam|jumlah|yhteensä|i alt|итого?|всего"
    r"|skupaj|ukupno|spolu|ogółem|összesen|kokku|iš viso|kopā|samtals|σύνολο|разом|усього|всього|общо|укупно"
    r"|المجموع|مجموع|جمع|الإجمالي|รวม|tổng cộng"
)
_GRAND_TOTALS = (  # As Excel ends a pivot table.
    "grand total|gesamtergebnis|total g[eé]n[eé]ral|total geral|totale complessivo|eindtotaal|общий итог"
    "|totalsumma|hovedtotal|suma końcowa|celkový součet|végösszeg|genel toplam|[总総總][计計]|총합계"
)
is_total_label = re.compile(
    rf"(?i)\b({_TOTAL_WORDS}|{_GRAND_TOTALS})\b|^(all|overall)\b|^summary$"
    r"|[合总総總小]\s*[計计]|[总総總][共量数數]$|합계|^計$"
).search
names_a_total = re.compile(rf"(?i)\b({_TOTAL_WORDS})\b").search
names_a_subtotal = re.compile(
    r"(?i)\b(sub[- ]?total\w*|sous-total|zwischensumme|subtotaal)\b|小[計计]"
).search
is_bare_total_label = re.compile(
    rf"(?i)\W*((grand|overall) )?({_TOTAL_WORDS}|[合总総總][計计]|합계)\W*"
).fullmatch
is_grand_total_label = re.compile(f"(?i){_GRAND_TOTALS}").fullmatch
opens_with_a_total = re.compile(rf"(?i)\W*({_TOTAL_WORDS})\b").match
is_statistic_label = re.compile(
    r"(?i)\W*(overall |grand )?(average|avg|ave|mean|median|count|min(imum)?|max(imum)?|highest|lowest"
    r"|variance|st\.? ?dev(\.?[ps])?|st(an)?d(ard)?\.? ?(dev\w*)?|sd|mittelwert|durchschnitt|moyenne"
    r"|promedio|m[eé]dia|gemiddelde|średnia|rata-rata|ortalama|среднее|平均值?|평균)"
    r"( (g[eé]n[eé]rale?|geral|keseluruhan))?\W*"
).fullmatch
follows_a_mean = re.compile(
    r"(?i)\W*(n|s\.?e\.?m?|cv|rsd|st(an)?d(ard)?\.? ?err\w*|error|range|var|iqr|mode|(95 ?% ?)?ci)\W*"
).fullmatch
is_share_label = re.compile(r"(?i)(in )?%|per ?cent(age)?|porcentaje|pourcentage|prozent").fullmatch
opens_caption = re.compile(
    r"(?i)(suppl\w*\.? )?(tab(le|el|elle|leau|la|ela|lica)?|fig(ure)?|chart|sheet|annex|cuadro|таблица|表)"
    r"\.? ?[A-Z]?[0-9]"
).match
opens_note = re.compile(
    r"(?i)[*†‡©]|[_=-]{5,}$|page [0-9]+ of [0-9]|\(?[0-9,]+ (rows?|records?)\b"
    r"|(\[[0-9a-z]\]|\(?[0-9a-z]{1,2}\)|[0-9]/|\\[0-9]\\|[^\w\s]{1,3} ?=) ?[^\W\d]"
    r"|\(continued\)$|see (foot)?notes?\b|n\.b\. |(sources?|notes?) [-–—] "
    r"|[数數][据據][来來]自"
    r"|(end of|generated|exported|printed|copyright|confidential|last updated|data extracted|downloaded"
    r"|descargado|téléchargé)\b"
    r"|((data )?sources?|notes?|nb|footnotes?|quellen?|anmerkung\w*|stand|fuente|fonte|notas?|bron|källa"
    r"|источник|примечани\w|[资資数數][料据據][来來]源|出典|자료|출처|주석"
    r"|[注註]|[说說]明|total\b.*)( ?\(?[0-9s]\)?)? ?[:：]"
).match
heads_notes = re.compile(
    r"(?i)((foot|explanatory )?notes?|sources?|references?|legend[ae]?|metadata|anmerkungen|fußnoten|notas"
    r"|abbreviations|légende|leyenda|fuentes?|fontes?|quellen?|примечани\w)\s*[:：]?"
).fullmatch
names_a_page_of_prose = re.compile(
    r"(?i)\b(read ?me|notes?|cover|front ?page|info(rmation)?|about|instructions?|contents?|toc|index|help"
    r"|summary|overview|sources?|legend"
    r"|title|intro(duction)?|links?|m[eé]ta(d|inf)\w+|licen[cs]e|лицензия"
    r"|disclaimer|copyright|methodology|contacts?|guidance|inquiries"
    r"|inhalt\w*|titel\w*|deckblatt|impressum|erläuterungen|hinweise|vorbemerkung\w*|sommaire|lisez.moi"
    r"|[ií]ndice|portada|notas|inhoud|toelichting|содержание)\b|目次|目录|说明|메타정보"
).search
names_a_cover = re.compile(
    r"(?i)\W*((cover|title|front) ?(page|sheet)|cover|intro(duction)?|deckblatt|portada)\W*"
).fullmatch
names_contents = re.compile(
    r"(?i)\W*((table|list) of )?(contents?|toc|index|tables|(related |useful )?links|inhalt\w*"
    r"|übersicht|sommaire"
    r"|[ií]ndice|contenido|inhoud|содержание|目次|目录)\W*"
).fullmatch


def may_stand_for_a_value(word: str, place: int) -> bool:
    """Among figures: `withheld`, a code, or `lost` in place of a row's number. A caption has a capital."""
    return bool(is_missing_word(word) or is_code(word) or _MARKED_NUMBER(word)) or (
        place == 0 and word.isalpha() and word.islower()
    )


def is_usual_name(cell: str) -> bool:
    """`Name`, `customer_id` and `Date of birth`, but not `Kansas City Chiefs`."""
    return len(cell) <= _LONGEST_NAME and _is_usual_name(cell)


@lru_cache(maxsize=4096)
def _is_usual_name(cell: str) -> bool:
    plain = "".join(mark for mark in unicodedata.normalize("NFD", cell) if not unicodedata.combining(mark))
    words = [word.casefold() for word in _WORD(plain)]
    if not words or len(words) > _LONGEST_NAME_WORDS:
        return False
    heads = [words[-1], words[0]] if words[1:2] in (["of"], ["de"], ["du"], ["del"], ["do"]) else words[-1:]
    return bool(_ENDS_AS_A_NAME(cell)) or any(
        word in _NAME_WORDS or word.removesuffix("s") in _NAME_WORDS for word in heads
    )
