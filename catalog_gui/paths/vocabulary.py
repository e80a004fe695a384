"""The word lists that detection uses, but for the months. All are in lower case."""

from catalog_gui.formats.known import FORMAT_SUFFIXES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PACKING_SUFFIXES = _words(
    "gz gzip bz2 bzip2 xz zst zstd snappy lz4 lzo zlib deflate brotli br zip tar tgz tbz2 txz"
)

# They mark another version of the same file.
MARKS = _words("final revised latest copy kopie copie copia cópia")
# They do so only on a single file beside a dated series: `new_customers` is a table of its own.
DOUBTFUL_MARKS = _words(
    "amended approved backup bak corrected correction draft edit edited edits fix fixed new old orig "
    "original reissued rerun resend resent restated signed update updated "
    "corregido corrigido corrige gecorrigeerd korrektur korrigiert"
)
# In a file's name, they say how it was written and not what it holds.
GENERIC_WORDS = _words("batch bucket chunk data export file load of part shard snappy tid")
# Where a feed's files go once they are loaded.
RESTING_FOLDERS = _words("archive archived archives archiv archief archivio archivo arquivo processed")

SPLITS = _words("train test validation")
# Departments too, so they are splits only beside another split.
DOUBTFUL_SPLITS = _words("training testing")
# Copies of one table for different purposes. A set of names that is mostly these is not one dataset.
STAGES = (
    SPLITS
    | DOUBTFUL_SPLITS
    | _words(
        "clean cleaned curated dev development eval holdout preprod prod production qa raw sandbox sit stage "
        "staging stg uat val valid"
    )
)
BACKUP_WORDS = _words("backup backups bak bkp deprecated obsolete old sicherung superseded trash")
# They mark a copy of a table, which must not be counted with it.
COPY_WORDS = BACKUP_WORDS | _words("dup duplicate mirror orig original replica restore restored temp tmp")
# Alone in a slot, they name a file that holds the rows of all the others.
WHOLE_WORDS = _words("all alle combined complete consolidated full gesamt master merged overall total totals")
# Figures that are not yet what happened.
OUTLOOK_WORDS = _words("budget estimate forecast intraday plan preliminary projection provisional target")
# What there may be a file or a folder for each of. They make a partition key's name.
THINGS = _words(
    "account agency airport area bank branch brand building category channel city client clinic company "
    "counter country county customer department depot device district employee experiment facility fund "
    "game hospital host language league line location machine market match meter model node office "
    "participant partner patient plant player portal product project province region room run school sensor "
    "server session shop site state station store sub subject supplier symbol team tenant ticker till unit "
    "user vehicle vendor ward warehouse zone "
    "author canton club council currency gauge member municipality parish precinct route town village "
    "bezirk bundesland cidade ciudad comuna commune comune departamento departement estacion estado filiale "
    "gemeente gemeinde kommune kreis landkreis municipio pais provincia provincie regione ville"
)
# Before the part of a file's name that varies, these only say what that part is.
KEY_WORDS = THINGS | _words("indicator measure metric variable")
# The number after one of these counts files or runs, and names nothing.
COUNTER_WORDS = GENERIC_WORDS | _words(
    "attempt block build delta dump epoch extract iteration job load log offset output page partition piece "
    "release result segment seq slice snapshot split step task upload version vol volume"
)
# These only announce a number, as the above do.
NUMBER_WORDS = _words("fold id iter no nr num number pg rep replicate round seed trial verze wave")
COMPASS_POINTS = _words("central east north northeast northwest south southeast southwest west")
# They say how or where files are kept, and nothing of the data, so they make no name.
TECHNICAL_WORDS = (
    FORMAT_SUFFIXES - {"log"}
    | SPLITS
    | COPY_WORDS
    | _words(
        "artifacts assets awsdynamodb batch bucket chunk clean cleaned completed csvs curated current "
        "dados data dataset datasets daten dati datensätze datos db dev docs donnees données etl export "
        "extdata extracted file files folder formatted generated info input inputs interim intermediate "
        "misc modified new normalized other out output outputs parsed part preprocessed preprod processed "
        "prod public raw resources run sandbox scraped shard sheet source src staging static stg "
        "spreadsheet tei tidy transformed uat unprocessed untitled val valid worksheet "
        # The same in other languages.
        "archivos arquivos bruto brutos crudos crus dane fichiers limpio limpios limpos planilhas "
        "rohdaten tratados veri данные データ 原始数据 数据 데이터"
    )
)
TECHNICAL_WORDS |= {word + end for word in (*TECHNICAL_WORDS, "my") for end in ("data", "files", "folder")}
# So do these in a folder's name, though `gold_2024.csv` and `exports_2024.csv` are named for their data.
PLACE_WORDS = TECHNICAL_WORDS | _words(
    "app bin bronze cache code codes content database datalake desktop dist doc documents download "
    "downloads drive drop drops dump dumps excel exports extra extracts feed fixtures gold import "
    "imports inbox incoming inst lake landing legacy lib main nightly notebook notebooks origin originals "
    "others processing progress published qa ready runs script scripts set sets sftp share shared silver "
    "sources spreadsheets stage tests upload uploads work working allfiles auxiliary conjunto "
    # Of programs and their making.
    "anat api backend browser build calc common core datas demo frontend func github helper helpers html "
    "java jupyter loading matlab mock module pipeline plugins prep preprocessing python repo res rmd scraper "
    "scraping semi server shiny shinyapp stata stuff system tools unittest util utils vendor web webapp "
    "webservices www bigquery redshift snowflake "
    # Of courses and papers.
    "assignment assignments capstone chapter course episodes exercise exercises group homework lab labs "
    "lesson lessons manuscript material materials paper project projects projet projeto proyecto "
    "replication submission thesis tutorial cleaning deliverables eda junk milestone phase step wrangling"
)
# As a file's whole name they say only how it came, so its own folder names it: `billing/extract_2024.csv`.
ARRIVAL_WORDS = _words("delivery download drop dump extract feed import load pull transfer unload upload")
# A paper's tables are known by their numbers.
CAPTION_WORDS = _words(
    "annex appendix chart cuadro exhibit fig figure tab tabela tabelle tabla table tableau tbl"
)
PERIOD_WORDS = _words("day hour month quarter round season week year")
# There is a numbered file for each of these.
COUNTED_WORDS = PERIOD_WORDS | _words(
    "experiment fold page participant plate replicate session subject trial wave"
)
# They say what kind of table it is, or which part, but not of what.
VAGUE_WORDS = (
    CAPTION_WORDS
    | COMPASS_POINTS
    | PERIOD_WORDS
    | _words(
        # Periods.
        "annual annuel anual daily days diario diarios diário giornaliero hourly jährlich mensal mensile "
        "mensual mensuel monatlich monthly months quarterly seasons semanal täglich weekly weeks yearly "
        "years "
        # Kinds of table.
        "actual aggregate aggregates all analyses analysis and base book charts complete cumulative delta "
        "description detail details example examples experiments external figs figures for from full "
        "general historic historical index individual internal keys large list lists main master meta "
        "metadata model models national overview page per plot plots predict queries query report reports "
        "result results sample samples schema series sim small snapshots statistics stats sub subset "
        "summaries summary supp supplemental supplementary tables the time timeseries total totals value "
        "values visualization visualizations with "
        "additional bases collection download information reference set supporting "
        # Parts of a population.
        "eastern female junior male men mens northern senior southern western women womens "
        # Reports and results, in other languages.
        "auswertung auswertungen bericht berichte ergebnisse informe informes rapport rapports relatorio "
        "relatório resultados resultats risultati résultats tabelas tablas"
    )
)
# A folder that begins with one of these says what there is a file for.
SLOT_MARKS = _words("by per por par nach")
# So does one that ends in one of these, after a thing: `state_level`.
SLOT_ENDS = _words("level specific wise")
# At a name's end they lead up to the date or the slot: `Sales for March`.
LEADING_WORDS = SLOT_MARKS | _words(
    "accessed and as asat asof between bis del downloaded du ended ending for from of on retrieved since "
    "the through thru to until upto vom vs zum за на"
)
# The second word does so only after the first: `sales_at_2024` may be Austria's.
LEADING_PAIRS = frozenset({("as", "at"), ("at", "end")})
# Beside a date they belong to it: `fiscal year 2024`, `2. Quartal`.
DATE_WORDS = _words(
    "ay fiscal month qtr quarter sy week year "
    "anno ano année año jaar jahr kwartaal mes mois monat mês quartal rok semestre trimestre г год года 년 월"
)
# A JSON object or an XML document with such a name describes the files beside it.
SIDECAR_WORDS = _words("config configuration info meta metadata package pom schema settings")
# A file with "manifest" in its name and one of these columns lists other files.
MANIFEST_COLUMNS = _words(
    "datafiles datafiles3key entries filelocations files md5checksum reportkeys uri uriprefixes uris url"
)
# So does one that only describes their columns.
COLUMN_LIST = _words("category name type")

# The parts of a date that `key=value` folders hold.
DATE_PART_KEYS = {
    key: part
    for part, keys in {
        "year": "year yr yyyy y jahr annee ano anno jaar",
        "quarter": "quarter qtr",
        "month": "month mon mm m monat mois mes mese maand",
        "day": "day dd d jour dia giorno dag",
        "hour": "hour hr hh h",
    }.items()
    for key in keys.split()
}
TIME_KEYS = frozenset(DATE_PART_KEYS) | _words("date datetime ds dt minute period time timestamp ts week")

LANGUAGES = _words(
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl no pl pt ro ru sk sl "
    "sr sv ta th tr uk vi zh"
)
# In lower case, any two words of two letters would look like a locale.
LOWER_CASE_LOCALES = _words(
    "da-dk de-at de-ch de-de en-au en-ca en-gb en-ie en-nz en-us es-ar es-es es-mx fi-fi fr-be fr-ca fr-ch "
    "fr-fr it-it ja-jp ko-kr nb-no nl-be nl-nl pl-pl pt-br pt-pt ru-ru sv-se tr-tr zh-cn zh-tw"
)
CLOUD_AREAS = _words("us eu ap sa ca me af il cn mx europe asia australia northamerica southamerica")
QUARTER_WORDS = _words("kwartaal qtr quartal quarter trimestre")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun")
TIME_ZONES = _words("utc gmt bst cet cest est edt cst cdt mst mdt pst pdt")

# Housekeeping, by a folder's name, a file's name, its start and its end.
WORK_FOLDERS = {
    "_temporary": "in a job's work folder",
    "_tmp": "in a job's work folder",
    "_impala_insert_staging": "in a job's work folder",
    "__pycache__": "in a program's cache",
    "_checkpoint": "in a stream's checkpoint folder",
    "_checkpoints": "in a stream's checkpoint folder",
    "_spark_metadata": "in a stream's log folder",
    "_delta_log": "in a Delta table's log",
    "_change_data": "in a Delta table's change feed",
    "_symlink_format_manifest": "a manifest that lists data files",
    "__macosx": "a system file",
    "$recycle.bin": "in the recycle bin",
    "#recycle": "in the recycle bin",
    "@eadir": "a system file",
    "system volume information": "a system file",
}
WORK_FOLDER_STARTS = {
    "_dlt_": "in a loader's bookkeeping folder",
    "_tmp.": "in a job's work folder",
    "_tmp_": "in a job's work folder",
    "_task_tmp.": "in a job's work folder",
    "temp-beam-": "in a job's work folder",
    "beam-temp-": "in a job's work folder",
    "delete_delta_": "in Hive's record of deleted rows",
}
HOUSEKEEPING_NAMES = {
    "_success": "a job marker",
    "_failure": "a job marker",
    "_started": "a job marker",
    "_done": "a job marker",
    "_orc_acid_version": "a job marker",
    "_metadata_acid": "a job marker",
    "_metadata": "a summary of other files",
    "_common_metadata": "a summary of other files",
    "md5sums": "a checksum",
    "sha256sums": "a checksum",
    "manifest": "a manifest that lists data files",
    "symlink.txt": "a manifest that lists data files",
    "thumbs.db": "a system file",
    "ehthumbs.db": "a system file",
    "desktop.ini": "a system file",
    "icon\r": "a system file",
}
HOUSEKEEPING_STARTS = {
    ".": "a hidden file",
    "~$": "a lock file",
    "_started_": "a job marker",
    "_committed_": "a job marker",
    "_success.": "a job marker",
    "tsconfig.": "a program's settings",
}
HOUSEKEEPING_ENDS = {
    ending: reason
    for reason, endings in {
        "a job marker": ".done .ok .ready .success .trigger _$folder$",
        "a checksum": ".crc .md5 .sha1 .sha256 .sha512 .checksum",
        "a summary of other files": ".metadata",
        "a manifest that lists data files": ".manifest",
        "a lock file": ".lock",
        "a half-sent file": ".tmp .part .partial .filepart .crdownload .inprogress ._copying_",
        "a catalog file": ".catalog .catalog-journal",
        "a notebook": ".ipynb",
        "a drawing": ".excalidraw",
        "a map's project or settings": ".qgz .qgs .qlr .qpj",
    }.items()
    for ending in endings.split()
}
