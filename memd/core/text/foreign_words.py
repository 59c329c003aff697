"""Other languages' function words, and their words that any request to a coding agent may hold. Model-written."""

from typing import NamedTuple


class Language(NamedTuple):
    """The words by which a language is recognised, none of which says what a text is about."""

    stop: frozenset[str]  # like STOP_WORDS
    common: frozenset[str]  # like COMMON_TERMS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _language(stop: str, common: str = "") -> Language:
    return Language(_words(stop), _words(common))


LANGUAGES = {
    "Arabic": _language(
        """في من على إلى الى عن مع هذا هذه ذلك التي الذي أن ان إن لا لم لن ما ماذا لماذا كيف هل هو هي أنا نحن كل أو
        ثم قد كان بعد قبل عند بين لي از به با که را این آن است برای یک چرا چطور"""
    ),
    "Czech": _language(
        """a aby ale ani bude by byl byla bylo co do i jak jako je jeho jen jsem jsme jsou již ještě k kde kdy když
        která které který mi mám má na ne nebo není o od po pak podle pokud pro prosím proč před při s se si tak
        také tam ten tento to toto tu u už v ve všechny z za ze že""",
        "chyba chybu funkci můžeš napiš oprav přidej soubor udělej vysvětli",
    ),
    "Danish, Norwegian and Swedish": _language(
        """af alla alle att av bara blir bliver de dem den denna denne der deres det detta dette dig du där efter
        eller en er ett et fra från för før han har hur hva hvad hvis hvor hvordan hvorfor i ikke inte jag jeg kan
        kun man med meg men mig min mot många må måste nu når när och og også också om op på sig ska skal som så til
        till ud upp vad var varför ved vi vid vil vill være är å""",
        "fejl feil fel fil filen forklar förklara gör gør lägg skriv",
    ),
    "Dutch": _language(
        """aan al alle alleen als altijd bij dan dat de deze die dit door dus een en er geen graag haar heb hebben
        heeft het hier hij hoe ik in is je jij kan kun kunnen maar me meer met mij mijn moet moeten na naar niet nog
        nooit nu of om onze ook op over te tot uit van veel voor waar waarom wanneer was wat we wel welke wij wil
        wordt worden ze zijn zo zou""",
        "bestand fout functie gebruik leg maak nieuwe schrijf toe voeg werkt",
    ),
    "Finnish": _language(
        """aina ei eivät että he hän ja jo joka jos kaikki kanssa koska kuin kun me miksi mikä minä minulle missä
        miten mitä mutta myös ne niin nyt ole olla on ovat se sen sitten tai tämä tämän tässä vain voi voiko voitko""",
        "kirjoita korjaa lisää selitä tee tiedosto virhe",
    ),
    "French": _language(
        """a ai alors après au aucun aussi autre aux avant avec avoir bien c ce cela ces cet cette chaque chez comme
        comment d dans de depuis des dois doit donc dont du déjà elle elles en encore entre es est et faut il ils j
        jamais je l la le les leur lui là m ma mais me mes moi mon même n ne ni nos notre nous on ont ou où par parce
        pas peu peut peux plus pour pourquoi qu quand que quel quelle quelles quels qui quoi rien s sa sans se ses si
        son sont sous suis sur t ta te tes toi ton toujours tous tout toute toutes très tu un une vers vos votre vous
        y à ça était été être""",
        """ajoute ajouter aide besoin bon bonjour change changer code corrige corriger crée créer différence donne
        erreur exemple explique faire fais fait fichier fichiers fonction fonctionne jour ligne marche merci mets
        mettre modifie montre nouveau nouvelle oui plaît problème projet supprime utilise utiliser veux vérifie
        écris""",
    ),
    "German": _language(
        """ab aber alle allen alles als also am an auch auf aus bei beim bin bis bitte da damit dann darf das dass
        dein dem den denn der des dich die dies diese diesem diesen dieser dieses dir doch dort du durch ein eine
        einem einen einer eines er es etwas für gegen gibt habe haben hast hat hier ich ihr ihre im immer in ins ist
        ja jede jeden jeder jedes jetzt kann kannst kein keine keinen können mal man mehr mein meine meinem meinen
        mich mir mit muss müssen nach nein nicht nichts nie noch nun nur ob oder ohne schon sehr sein seine seit
        sich sie sind so soll sollen sollte sondern um und uns unser unsere unter viel viele vom von vor wann war
        warum was weil welche welcher welches wenn wer werden wie wieder wieso will wir wird wo wurde zu zum zur
        zwischen über""",
        """beispiel brauche danke datei dateien einfach entferne erkläre erklär erstelle fehler funktion funktioniert
        füge geht gehen gib gut heute hilf hinzu lass lösche mach mache machen möchte neu neue neuen projekt prüfe
        schreib schreibe schreiben tag unterschied weiter zeig zeige zeile ändere ändern""",
    ),
    "Hungarian": _language(
        """a az azt csak de egy el ez ezt ha hogy hogyan hol is kell kérlek lehet meg mert mi mit miért minden mint
        már még nekem nem nincs vagy van volt és""",
        "fájl fájlt hiba javítsd írj",
    ),
    "Indonesian": _language(
        """ada adalah agar akan aku anda apa apakah atau bagaimana bagi belum bisa dalam dan dapat dari dengan di
        hanya harus ini itu jangan jika juga kalau kami karena ke kenapa kita lagi lebih mengapa oleh pada saat saja
        saya sebagai sebelum semua setelah setiap sudah tapi telah tidak tolong untuk yang""",
        "baru berkas buat buatkan fungsi jelaskan perbaiki tambahkan tulis",
    ),
    "Italian": _language(
        """a ad agli ai al alla alle anche ancora che chi ci come con cosa così da dal dalla degli dei del dell della
        delle deve devo di dopo dove e ed essere gli ha hai ho i il in io l la le lo ma mai mi mia mio ne nei nel
        nell nella noi non o ogni per perché più posso prima puoi può qual quale quando quello questa questo se
        sempre senza si solo sono su sul sulla ti tra tu tutti tutto un una uno è""",
        "aggiungi correggi crea errore esempio fai fare funziona funzione grazie nuovo progetto scrivi spiega spiegami",
    ),
    "Polish": _language(
        """a aby albo ale bez bo by być był była było będzie ci co czy czym dla dlaczego do gdy gdzie go i ich ile ja
        jak jaka jaki jakie jako je jego jej jest jeszcze jeśli już każdy kiedy która które który lub ma mam mi mnie
        mogę moje może możesz można mój na nad nam nas nie nigdy o od oraz po pod proszę przed przez przy się są ta
        tak te tego tej ten teraz też to trzeba tu tylko tym u w we wszystkie z za zawsze ze że żeby""",
        """błąd błędy dodaj działa dzięki funkcja funkcję kod kodu napisz napraw nowy plik pliku pliki pokaż popraw
        projekt przykład sprawdź usuń wyjaśnij zmień zrób""",
    ),
    "Portuguese": _language(
        """a agora ainda antes ao aos aqui as até cada com como da das de deve depois do dos e ela ele em entre era
        essa esse esta este estou está estão eu foi há isso isto já mais mas me meu minha muito na nas no nos nossa
        nosso num numa nunca não nós o onde os ou para pela pelo pode podem por porque posso pra quais qual quando
        que quem se sem sempre ser seu sobre sua são só também tem tenho ter toda todas todo todos tudo um uma você
        à às é""",
        """adicionar adicione adiciona ajuda arquivo arquivos corrige corrija criar cria crie código dia diferença
        erro escreva escreve exemplo explica explique favor faz fazer faça funciona função linha mostra mostre nova
        novo obrigado preciso problema projeto quero sim teste testes usa usar""",
    ),
    "Romanian": _language(
        """a acest această acum al am ar are au ca care ce cu cum că dacă dar de din după e este eu fi fie fost la
        mai nu o pe pentru poate poți prin sau se sunt să te trebuie un unde în și şi"""
    ),
    "Russian": _language(
        """а без бы был была были было быть в вам вас во вот все всегда всё вы где да для до его если есть ещё еще её
        же за зачем здесь и из или им их к каждый как какая какие какой когда который кто ли между меня мне может
        можешь можно мой мы на над надо нам нас наш не нет ни никогда но ну нужно о об он она они от перед по под
        пожалуйста после почему при про с со так такое там теперь то только тут ты у уже через чем что чтобы эта эти
        это этого этой этом этот эту я""",
        """день добавь добавить измени исправь код кода напиши новый объясни ошибка ошибки ошибку покажи помоги
        пример проверь проект работает сделай сделать создай спасибо удали файл файла файле функцию функция""",
    ),
    "Spanish": _language(
        """a ahora al algo antes aquí así cada como con cual cuando cuál cuándo cómo de debe debo del desde después
        donde dónde e el ella en entre era es esa ese eso esta estas este esto estos estoy está están fue ha han
        hasta hay he la las le les lo los me mi mis muy más nada ni no nos nuestra nuestro nunca o otra otro para
        pero por porque puede puedes puedo que quien qué se ser si siempre sin sobre solo son su sus sí también te
        tengo tiene toda todas todo todos tu un una uno unos y ya yo""",
        """agrega archivo archivos arregla ayuda añade cambia cambiar corrige crea crear código dame diferencia día
        ejemplo elimina escribe explica explícame favor funciona función gracias hace hacer haz línea muestra
        necesito nueva nuevo problema proyecto prueba pruebas quiero revisa usa usar""",
    ),
    "Turkish": _language(
        """ama ancak arasında asla bana ben benim bir biraz biz bu bunu bunun burada da daha de değil diye en gibi
        hangi hem hep her hiç ile ise için kadar ki lütfen mi misin mu mü mı mısın nasıl ne neden nedir nerede niye o
        olan olarak sadece sen sonra tüm var ve veya ya yok çok çünkü önce şey şimdi şu""",
        """anlat açıkla değiştir dosya dosyayı düzelt ekle et fonksiyon göster gün hata hatayı kod kodu kontrol
        oluştur proje sil yap yaz yeni çalışmıyor çalışıyor örnek""",
    ),
    "Ukrainian": _language(
        """а або але без був буде була було бути в вже ви від вона вони все всі він де для до з за завжди й коли лише
        ласка мене мені ми може можна на не ні перед по потрібно при про після та так ти треба тут у це цей ця чи
        чому що щоб я як яка який які якщо є і із""",
        "виправ додай зроби код напиши помилка помилку поясни працює файл",
    ),
    "Vietnamese": _language(
        """bao bạn bị bởi cho chưa chỉ các cái cách có cũng cần của cứ do gì giúp giữa hay hãy hơn khi không luôn là
        lên lại mà mình mọi mỗi một nhiều như nhưng những nào này nên nó nếu phải qua ra rất rồi sao sau sẽ theo thì
        thế thể trong trên trước tôi tại từ và vào vì vẫn về với đang đã đâu đây đó được đến đều để ở""",
        "dùng dụng giải hàm làm lỗi mới ngày sử sửa thêm thích tạo tệp viết",
    ),
}

# What a bare reply is made of, in all these languages: "yes, go on", and "thanks", "hello" or "that worked".
ASSENT = _words(
    """adelante allez ano avanti anda claro continua continuar continue continuez continúa da dale dalej devam doe
    doorgaan dobra dobrze evet fais fai faz fortsätt fortsæt fortsett ga gerne hazlo igen iya ja jatka jawohl joo
    kontynuuj kyllä kör lanjut lanjutkan los mach oui pode pokračuj procede procedi prosegui prossiga segue siga
    sigue sim si sí sì tak tamam vai vale vas vâng verder weiter weitermachen ya yap zrób tiếp tục ừ ναι συνέχισε
    ага да давай дальше делай далі продовжуй продолжай так угу نعم تابع بله हाँ"""
)
PLEASANTRIES = _words(
    """accord bedankt beaucoup bem bene beleza bien bom bonjour bra buenas bueno buenos cảm cám certo chào ciao
    cześć dank danke dankeschön dias días dobré dzięki dziękuję děkuji díky ederim entendi entendido funciona
    funcionou funcionó funktioniert funziona działa gefällt genau genial goed gracias grazie gut guten génial güzel
    hallo harika hej hola kasih kiitos klappt klar köszönöm listo makasih marche merci merhaba mille morgen muchas
    mulțumesc obrigada obrigado oi olá ottimo parfait passt perfecto perfeito perfekt perfetto prima rồi salut
    sağol schön super tack takk terima teşekkür teşekkürler toll tốt valeu vielen ótimo ơn świetnie ευχαριστώ
    благодарю большое добре дякую ладно отлично ок окей понял понятно привет привіт работает спасибо супер хорошо
    شكرا حسنا مرحبا ممنون धन्यवाद"""
)
UNSPACED_ASSENT = _words(
    """继续 繼續 好的 好 可以 是的 对 對 行 嗯 开始 はい うん 続けて 続行 進めて お願い どうぞ 네 예 응 그래 계속
    진행 ใช่ ต่อ ตกลง"""
)
UNSPACED_PLEASANTRIES = _words(
    """谢谢 謝謝 多谢 感谢 你好 明白 收到 知道 没问题 不错 太好 完美 辛苦 ありがとう ございます ございました 了解
    承知 分かりました わかりました こんにちは いいね 完璧 감사 고마워 고맙 좋아 알겠 안녕 ขอบคุณ สวัสดี โอเค"""
)
UNSPACED_ENDINGS = _words(
    "啊 啦 哦 ください します しました です ね よ 합니다 습니다 하세요 해줘 해 주세요 어 요 ครับ ค่ะ"
)

# Listed above, but met in English or in code too. So is any word of one or two ASCII letters.
ALSO_ENGLISH = _words(
    """accord aide ale all alle also ani ant are att aux ave bem ben bin bis bon bra car care cat certo change che
    chi code com come comment con continua continue cos crea dal dale dan dar dat del dell den des det die dies dig
    din dir dit doe don dont door dos encore era est favor fel fil fout genial gib gut han har hash hat hay hem hep
    her ini ins jest jos kan lass leg los mach mai mal mam man mas med meg men mes met mig mille min mint mis mit
    mot nam nas non num nun ole over par para pas per plus pod pour pra prima pro sans sem sen ser ses sig sil sim
    sin solo som son sous super sur sus tack tag tak tam tee tem ten ter tes teste testes the til till todo todos
    toe toll ton tot tra usa vale van var ver vers vid volt von war was wat will yang yap"""
)

# Scripts without spaces are searched by pairs of characters, so they are listed by the pair or the character.
HAN_PARTICLES = frozenset("的了是在我你他她它们們这這那吗嗎呢吧么麼什请請把被和与與或也都就很不个個些给給帮幫怎一")
COMMON_PAIRS = _words(
    """可以 如何 需要 应该 使用 没有 已经 现在 如果 因为 所以 时候 问题 错误 文件 代码 函数 添加 修改 修复 解释 创建
    测试 项目 运行 进行 实现 区别 今天 必须 之前 之后 所有 推荐 追加 修正 説明 作成 変更 確認 実装 実行 問題 関数 方法
    必要 場合 今日 コー ード ファ ァイ イル エラ ラー テス スト 추가 수정 설명 파일 코드 함수 오류 에러 방법 사용 문제
    어떻 떻게 알려 려줘 해줘 주세 세요 해주 니다 합니 습니 한다 된다 는다 하는 하고 하면 하지 해야 에서 으로 에는 나요
    까요 어요 해요 있는 있어 없는 않는 만들 들어 어줘 무엇 뭐야"""
)
