import { tryParseJson } from '../../../shared/common/json';
import {
  isContainer,
  memberNamed,
  membersOf,
  nodeAt,
  textOfNode,
  type JsonNode,
} from '../../../shared/common/json-outline';

export interface Payload {
  title?: string;
  node: JsonNode;
  path: string;
  /** A tool's result that is one piece of text and nothing else. */
  text?: string;
  isJsonText?: boolean;
}

function onlyText(json: string, result: JsonNode): Pick<Payload, 'text' | 'isJsonText'> {
  const [content, ...others] = membersOf(json, result).filter(({ key }) => key !== 'isError');
  if (content?.key !== 'content' || others.length > 0 || result.end === json.length) return {};
  const [block, ...more] = membersOf(json, content);
  const node = memberNamed(json, block, 'text');
  if (!block || !node || more.length > 0 || membersOf(json, block).length > 2) return {};
  const text = textOfNode(json, node);
  return { text, isJsonText: isContainer(text, nodeAt(text)) && tryParseJson(text) !== undefined };
}

/** What a message says, without its envelope. */
export function payloadOf(json: string, isToolCall: boolean): Payload {
  const root = nodeAt(json);
  const members = membersOf(json, root);
  const [params, result, error] = ['params', 'result', 'error'].map((name) =>
    members.findLast(({ key }) => key === name),
  );
  if (error) return { title: 'Error', node: error, path: 'error' };
  if (result)
    return { title: 'Result', node: result, path: 'result', ...(isToolCall && onlyText(json, result)) };
  const given = isToolCall ? memberNamed(json, params, 'arguments') : undefined;
  if (given) return { title: 'Arguments', node: given, path: 'params.arguments' };
  return params ? { title: 'Parameters', node: params, path: 'params' } : { node: root, path: '' };
}
