import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Each line in is an expression and texts, in Base64 between commas. Each line out is "refused", or
 * for each text, between semicolons, "-" or the span of each group in code points.
 */
public class JavaAnswers {
    public static void main(String[] arguments) throws Exception {
        StringBuilder out = new StringBuilder().append(Runtime.version().feature()).append('\n');
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; out.append('\n')) {
            String[] parts = line.split(",", -1);
            try {
                Pattern pattern = Pattern.compile(decode(parts[0]));
                StringBuilder answers = new StringBuilder();
                for (int n = 1; n < parts.length; n++) {
                    answers.append(n > 1 ? ";" : "").append(answer(pattern, decode(parts[n])));
                }
                out.append(answers);
            } catch (PatternSyntaxException | NullPointerException | IndexOutOfBoundsException error) {
                out.append("refused"); // A few malformed expressions get past the parser and fail later.
            }
        }
        System.out.print(out);
    }

    static String answer(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            return "-";
        }
        StringBuilder spans = new StringBuilder();
        for (int group = 1; group <= matcher.groupCount(); group++) {
            for (int index : new int[] {matcher.start(group), matcher.end(group)}) {
                spans.append(index < 0 ? -1 : text.codePointCount(0, index)).append(' ');
            }
        }
        return spans.toString().trim();
    }

    static String decode(String text) {
        return new String(Base64.getDecoder().decode(text), StandardCharsets.UTF_8);
    }
}
