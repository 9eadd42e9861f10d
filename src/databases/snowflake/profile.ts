import { type ProfileConnection, type ProfileOutput, queryString } from '../profile.js';
import { AUTHENTICATORS, PARAMETERS } from './url.js';

export function snowflakeProfile(output: ProfileOutput): ProfileConnection {
  const [account, database, schema] = [
    output.required('account'),
    output.required('database'),
    output.required('schema'),
  ];
  const [user, warehouse, role] = ['user', 'warehouse', 'role'].map((key) => output.text(key));
  // dbt passes a token of an outside provider to OAuth under this name.
  const authenticator = output.text('authenticator')?.toLowerCase().replace(/^jwt$/, 'oauth');
  if (authenticator && !AUTHENTICATORS.includes(authenticator))
    output.refuse('authenticator', `rowgate signs in to Snowflake by ${AUTHENTICATORS.join(', ')} only.`);
  if (output.text('oauth_client_id'))
    output.refuse('oauth_client_id', "rowgate does not renew tokens. Give an access token as 'token', and no client.");
  const query = queryString({
    ...Object.fromEntries(PARAMETERS.map((key) => [key, output.text(key)])),
    private_key_path: output.path('private_key_path'),
    authenticator,
  });
  // A host's name has a hyphen for each underscore, which dbt puts in too.
  const address = `${user ? `${encodeURIComponent(user)}@` : ''}${encodeURIComponent(account.replaceAll('_', '-'))}`;
  return {
    url: `snowflake://${address}/${encodeURIComponent(database)}/${encodeURIComponent(schema)}${query}`,
    target: { account, user, database, schema, warehouse, role },
  };
}
