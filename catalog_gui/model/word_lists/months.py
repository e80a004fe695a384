"""The names of the months, in lower case, for paths and for cells alike."""

# One row a language, one entry a month, with its spellings between bars.
MONTHS_BY_LANGUAGE = tuple(
    tuple(month.split("|") for month in language.split())
    for language in (
        "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sep|sept "
        "october|oct november|nov december|dec",
        "januar|jänner|jan februar|feb märz|maerz|marz|mär|mrz april|apr mai juni|jun juli|jul august|aug "
        "september|sep oktober|okt november|nov dezember|dez",
        "janvier|janv février|fevrier|févr|fevr|fév mars avril|avr mai juin juillet|juil août|aout "
        "septembre|sept octobre|oct novembre|nov décembre|decembre|déc",
        "enero|ene febrero|feb marzo|mar abril|abr mayo|may junio|jun julio|jul agosto|ago "
        "septiembre|setiembre|sep octubre|oct noviembre|nov diciembre|dic",
        "gennaio|gen febbraio|feb marzo|mar aprile|apr maggio|mag giugno|giu luglio|lug agosto|ago "
        "settembre|set ottobre|ott novembre|nov dicembre|dic",
        "janeiro|jan fevereiro|fev março|marco|mar abril|abr maio|mai junho|jun julho|jul agosto|ago "
        "setembro|set outubro|out novembro|nov dezembro|dez",
        "januari|jan februari|feb maart|mrt april|apr mei juni|jun juli|jul augustus|aug september|sep "
        "oktober|okt november|nov december|dec",
    )
)
ALL_MONTHS = {
    spelling: number
    for language in MONTHS_BY_LANGUAGE
    for number, spellings in enumerate(language, 1)
    for spelling in spellings
}
# Everyday words too, so they are months only beside other months.
DOUBTFUL_MONTHS = frozenset({"ago", "gen", "mag", "marco", "out", "set"})
MONTHS = {spelling: number for spelling, number in ALL_MONTHS.items() if spelling not in DOUBTFUL_MONTHS}
SHORT_ENGLISH_MONTHS = tuple(spellings[0][:3] for spellings in MONTHS_BY_LANGUAGE[0])

# Known only as the whole name of a sheet: Russian, Polish, Czech, Turkish, Swedish, Danish and Norwegian,
# Finnish, Hungarian, Romanian and Indonesian.
FURTHER_MONTHS = {
    spelling: number
    for language in (
        "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
        "styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień",
        "leden únor březen duben květen červen červenec srpen září říjen listopad prosinec",
        "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
        "januari februari marts april maj juni juli augusti september oktober november desember",
        "tammikuu helmikuu maaliskuu huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu marraskuu "
        "joulukuu",
        "január február március április május június július augusztus szeptember október november december",
        "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
        "januari februari maret april mei juni juli agustus september oktober november desember",
    )
    for number, spelling in enumerate(language.split(), 1)
}
