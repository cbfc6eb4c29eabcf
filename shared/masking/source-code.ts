import { mentionsSecret, wordSet } from './names';
import { isWords, looksRandom, withoutScheme } from './values';

/** What follows a secret's name in a declaration, a setting or a report on it. */
const TYPES_AND_STATES =
  wordSet(`string str text number int integer float bool boolean bytes char varchar any unknown object
  array list dict map void never true false null nil none undefined yes no on off ok n/a include omit same-origin
  required optional missing invalid valid expired revoked empty set unset present absent found provided configured
  enabled disabled hidden masked default auto failed success denied error changed updated saved loaded stored read
  write inherit bearer basic token`);
/** Words that make a sentence, or a statement, of what they stand in. */
const FUNCTION_WORDS =
  wordSet(`a an the is are was were be been not no must should can cannot could will may has have
  to of for from in on at by with without as or and if when that this it its your you please use used see via
  flag option argument parameter value return await new typeof lambda function async yield`);

const NAME = String.raw`[A-Za-z_$#][\w$]*`;
const MEMBERS = String.raw`${NAME}(?:(?:[?!]?\.|::|->)${NAME})*`;
const CALL_OR_INDEX = new RegExp(
  String.raw`^[!&*@]{0,2}(${MEMBERS})(?:\?\.|!)?(?:\(|\[(?:.*\]|$)|<.*>|\{(?:.*\}|$))`,
);
const MEMBER_ACCESS = new RegExp(String.raw`^[!&*@]{0,2}(${MEMBERS})(?:[!?]|\|\|.*|\?\?.*|&&.*)?$`);
const OBJECTS =
  /^(self|this|cls|settings|config|conf|cfg|env|args|process|os|req|request|options|opts|params|ctx|data|props|var|local|import)\W/;
const NAMES_TYPE =
  /^(?:Secret(?:Str|Bytes|String)|Password|(?:[A-Z][a-z]+)?(?:Token|Credentials?|Cookies?|Key))$/;
/** `defaultToConfig2`, as a bundler numbers a name that is taken. */
const NUMBERED_NAME = /^([a-z]+(?:[A-Z][a-z]+)+|[a-z]+(?=\$))\$?\d{1,2}$/;
/** `1*tchar`, as an RFC writes a grammar. */
const REPETITION = /^\d\*(?:\($|[a-z-]+$|[A-Z]+$)/;
const WORD_AND_NUMBER = /^([A-Z][a-z]+)[([]\d+[)\]]!?$/;
const CODE_BEFORE =
  /\b(?:const|let|var|val|def|function|func|fn|return|public|private|readonly|final|static|await|case)\s|\w\(|(?:^|[\s(])\{\s*(?:\w+(?::[^,]*)?,\s*)*$|(?:self|this)\.$/;

export const isTypeOrState = (word: string) =>
  word
    .split('|')
    .every((part) => TYPES_AND_STATES.has(part.toLowerCase().replace(/^[&*]|(\[\]|[?!.])$/g, '')));

/** `Winter(2024)`, unlike `String(128)`, is a password and no call. */
export function isNumberedWord(word: string): boolean {
  const letters = WORD_AND_NUMBER.exec(word)?.[1];
  return letters !== undefined && !isTypeOrState(letters);
}

export const isUpperCase = (name: string) => !/[a-z]/.test(name);

export const isFunctionWord = (word: string) => FUNCTION_WORDS.has(word.toLowerCase());

/** Whether what stands before a name and after its value, on their line, is source code. */
export const isInCode = (before: string, after: string) =>
  CODE_BEFORE.test(before) ||
  /^(?:;\s*(?:$|\/\/|\})|,\s*(?:$|\/\/)|\)[;,:]?\s*$| *(?:\|\||\?\?|&&|[|?+=] ))/.test(after);

/** `os.getenv("KEY")` or `settings.SECRET_KEY`: code that fetches a secret and does not hold one. */
export function isExpression(word: string, restOfLine: string, inCode: boolean): boolean {
  const namesIn = (members: string) => members.split(/[^\w$]+/).filter(Boolean);
  if (REPETITION.test(word)) return true;
  if (!inCode && isNumberedWord(word)) return false;
  const called = CALL_OR_INDEX.exec(restOfLine)?.[1];
  const [object = '', ...path] = namesIn(called ?? '');
  if (called !== undefined && ![object, ...path].some(looksRandom)) {
    const isShapedLikeCode = /[._]|[a-z][A-Z]|[)\]>}]|[(["'{]$/.test(restOfLine);
    if (inCode || path.length > 0 || (isWords(object) && isShapedLikeCode)) return true;
  }
  if (
    /^(?:!?\(.*[ )]|\/.+\/[gimsuy]*\W*$|\$\w+(?:->|\[))/.test(restOfLine) &&
    (inCode || /[ \\]/.test(restOfLine) || !looksRandom(word))
  )
    return true;
  const members = MEMBER_ACCESS.exec(word)?.[1] ?? '';
  const names = namesIn(members);
  if (names.length === 0 || names.some(looksRandom)) return false;
  if (names.length === 1)
    return (
      inCode &&
      (isWords(members.replace(NUMBERED_NAME, '$1')) || mentionsSecret(members) || members.length < 6)
    );
  return (
    inCode ||
    OBJECTS.test(members) ||
    (names.every(isWords) && (mentionsSecret(members) || /[A-Z_]/.test(members)))
  );
}

export const lettersOf = (text: string) => text.toLowerCase().replace(/[^a-z]/g, '');

/** `API_KEY`, `SecretStr`, or `refreshToken` under `refresh_token`: a variable or a type, and not a value. */
export function isNameOfSecret(word: string, name: string): boolean {
  if (!isWords(word)) return false;
  const isRepeated = /[_A-Z]/.test(word) && lettersOf(word) === lettersOf(name);
  return isRepeated || /^[A-Z]+(?:_[A-Z]+)+$/.test(word) || (/^[A-Z]/.test(word) && NAMES_TYPE.test(word));
}

/** A string in source code that is a label, a message, an option or a pattern. */
export function isHarmlessLiteral(value: string, name: string, isPassword: boolean): boolean {
  const repeatsName = /[a-z]/i.test(value) && isWords(value) && lettersOf(name).endsWith(lettersOf(value));
  // An action's type, such as `auth/SET_TOKEN`.
  const qualifiesName =
    isUpperCase(name) &&
    lettersOf(value.split(/[/\]]/).at(-1) ?? '') === lettersOf(name) &&
    !/\d/.test(value);
  const isSentence =
    mentionsSecret(withoutScheme(value)) && value.includes(' ') && value.split(' ').some(isFunctionWord);
  const isOption =
    isTypeOrState(value.trim()) || !/[\p{L}\d]/u.test(value) || /^#[\da-f]{3,8}$|^\w+=\w+$/i.test(value);
  const isPattern = /\(\?:|\[\^|\[\w-\w.*\]|\\[dw][+*{]/.test(value);
  return (
    repeatsName ||
    qualifiesName ||
    isSentence ||
    isPattern ||
    (isPassword ? value === 'string' : isOption || isNameOfSecret(value, name))
  );
}

/** Whether an object under a secret's name describes a field or a package, and so holds no secret. */
export function isDeclaration(start: string): boolean {
  const has = (pattern: RegExp) => pattern.test(start);
  return (
    !has(/\b(?:value|default|data)\\*["']?\s*:/i) &&
    has(
      /\btype\\*["']?\s*:\s*\[?\s*\\*["']?(?:string|number|integer|boolean|array|object)\b|\$ref\b|\bnullable\b|\b(?:any|one|all)Of\b|\bversion\\*["']?\s*:\s*\\*["']?\d+\.\d+\.\d/i,
    )
  );
}
