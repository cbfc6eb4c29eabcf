import { expect, test } from 'vitest';
import { annotationOf } from '../../../../shared/doctor/report';

test("a server's text cannot leave its annotation", () => {
  const location = { file: 'a,b.js', line: 3 };
  const finding = {
    severity: 'hint',
    server: 's',
    title: 'a::b',
    cause: '100%\r\n::error::x',
    fix: 'f',
    location,
  };
  expect(annotationOf(finding)).toBe(
    '::notice file=a%2Cb.js,line=3,title=s%3A a%3A%3Ab::100%25%0D%0A::error::x%0AFix: f',
  );
});
