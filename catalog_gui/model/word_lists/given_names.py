"""Common given names of many countries, without those that are also places, months or everyday words."""

# In lower case, and without accents.
GIVEN_NAMES = frozenset(
    """aaron abdul abigail ada adam adrian agnes agnieszka ahmad ahmed ahmet aisha akira alain
    alan albert alberto alejandro alessandro alex alexander alexandra alexandre alexei alfred
    ali alice alicia amanda amara amelia amina amir amit amy ana ananya anders andre andrea
    andreas andrew andrzej andy angela angelika anil anita anja ann anna anne annika anthony
    antoine anton antonio arjun arthur ashley ayse barbara beatriz ben benjamin bernard bernd
    bernhard beth betty birgit bjorn bob brandon brenda brian bruno camille carina carl carla
    carlos carmen carol caroline catherine cem charles charlie chen chiara chinedu chloe chris
    christian christina christine christoph christopher claire clara claudia cristina cynthia
    dan daniel daniela dave david deborah deepak denise dennis diana diego dieter dirk dmitri
    dmitry dominik donald donna dora doris dorothy douglas edith eduardo edward ekaterina elena
    elias elif elisa elisabeth elizabeth ella ellen emil emily emma emre enrique eric erik erika
    erin ernst esther ethan eva eve fabian fabio farid fatima fatma felipe felix fernando finn
    fiona florian francesca francesco francisco francois frank franz fred friedrich fritz
    gabriel gabriela gary georg george gerhard gina giovanni giulia giuseppe grace greg gregory
    greta gunther gustavo hamid hana hanna hannah hans harry hassan heather heidi heike heinz
    helen helena helga helmut henri henrik henry hiroshi hugo hussein ian ibrahim igor imran
    ines ingrid irene irina isabel isabella isabelle ivan jack jacob jacques jakob jakub james
    jana jane janet janine jason javier jean jeff jeffrey jennifer jenny jens jeremy jessica
    jill jim joan joanna joao joe joel johan johann johanna johannes john jonas jonathan jorge
    jose josef joseph joshua joyce juan judith judy julia julian julie julien jurgen justin
    karen karim karin karl katarzyna kate katharina katherine kathleen katja katrin keith kelly
    ken kenji kenneth kevin kimberly klaus kofi krzysztof kurt kwame kyle lakshmi lara larry
    lars laura lauren laurent lea leila lena leo leon leonardo liam lina linda lisa lorenzo
    louis louise luca lucas lucia lucy luigi luis luisa lukas luke magdalena mahmoud manfred
    manuel marc marcel marcin marco marcus marek margaret margot maria mariam marie marina mario
    marion mark markus marta martha martin martina mary mateo mateusz mathias matt matteo
    matthew matthias maurice maya megan mehmet mei melissa mia michael michel michele michelle
    miguel mike mikhail miriam mohamed mohammad mohammed monica monika moritz muhammad mustafa
    nadia nadine nancy naomi natalia natalie nathalie nathan neha nicholas nick nico nicola
    nicolas nicole nikolai nils nina noah nora norbert olaf oleg olga oliver olivia omar oscar
    otto pablo pamela paolo pascal patricia patrick paul paula pawel pedro peter petra phil
    philip philipp philippe pierre piotr pooja priya rachel rafael rahul rainer raj rajesh ralf
    ralph ramon raul ravi raymond rebecca regina renate rene ricardo richard rita robert roberto
    roger rohan roland rolf ronald rosa rudolf rui ruth ryan sabine sakura sam samantha samuel
    sandra sanjay sara sarah scott sean sebastian sergei sergey sergio sharon silvia simon
    simone sofia sonia sonja sophia sophie stefan stefano stephanie stephen steve steven sunil
    suresh susan susanne sven svetlana sylvia takashi tanja tatiana teresa theo thomas tim
    timothy tina tobias tom tomas tomasz tony tyler ulrich urs ursula uwe valentina valerie
    vanessa vera veronica victor vijay viktor vincent vladimir walter wei wendy werner william
    wolfgang yasmin youssef yuki yuri yusuf yvonne zainab zeynep zoe""".split()  # noqa: SIM905
)
